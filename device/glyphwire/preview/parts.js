// What every part of the page shares. Scanned text only ever goes into textContent and value, so it stays text.

const GIVE_UP_MS = 20_000;
const drawn = new Map();

export const part = (id) => document.getElementById(id);

// `held` is a picture's number, and `entry` a past read whose frame has been asked for.
export const state = { region: null, held: null, entry: null, picture: null, samples: [], drafted: "" };

export function draft() {
  const { region, drafted } = state;
  const [pattern, bundle, upright] = [part("pattern").value, part("bundle").value || "text", part("upright").checked];
  return { region, drafted, pattern, bundle, upright };
}

export function element(tag, text = "", className = "", children = []) {
  const made = Object.assign(document.createElement(tag), { textContent: text, className });
  made.append(...children);
  return made;
}

// Redraws only on a change, so that a selection or a click in progress survives, and keeps the keyboard's place.
export function fill(id, data, make) {
  const key = JSON.stringify(data);
  if (drawn.get(id) === key) return;
  const focused = document.activeElement?.id;
  part(id).replaceChildren(...data.map(make));
  drawn.set(id, key);
  if (focused && document.activeElement === document.body) part(focused)?.focus({ preventScroll: true });
}

export function say(id, text, className) {
  if (part(id).textContent !== text) part(id).textContent = text;
  if (className !== undefined) part(id).className = className;
}

export async function ask(path, request) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  const response = await fetch(path, { ...options, signal: AbortSignal.timeout(GIVE_UP_MS) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const withTabs = (value) => value.replaceAll("\t", "<TAB>");

export function wouldSend(outcome) {
  if (!outcome) return ["", ""];
  if (!outcome.is_sent) return [`Would send nothing: ${outcome.text}`, "would bad"];
  return [`Would send: ${withTabs(outcome.text)}`, "would good"];
}
