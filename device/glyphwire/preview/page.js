// Keeps asking the daemon what it sees, and draws the answer.

import { ask, draft, element, fill, part, say, state, withTabs, wouldSend } from "./parts.js";
import { drawOutcomes } from "./samples.js";
import { drawOverlay } from "./stage.js";

const PAUSE_MS = 250, SILENCE_MS = 4000;
// What was typed stays until it is saved, and after that until the picture shows other text.
const label = { isTyped: false, seen: null };
let answeredAt = performance.now();

function meter({ name, figure, level, is_good, advice }) {
  const bar = Object.assign(element("meter"), { low: 0.5, high: 0.5, optimum: 1, value: Math.max(0.03, level), ariaLabel: name });
  return element("div", "", "meter", [element("strong", name), bar, element("span", figure), element("p", advice, is_good ? "good" : "bad")]);
}

function readRow({ number, time, text, outcome, advice, accepted, frames, has_frame, would }) {
  const show = Object.assign(element("button", "Show"), { id: `show-${number}`, disabled: !has_frame });
  show.dataset.entry = number;
  const seen = element("p", text.length > 120 ? `${text.slice(0, 120)}…` : text, "scanned");
  const summary = element("p", outcome + (frames > 1 ? ` (${frames} frames)` : ""), accepted ? "good" : "bad");
  const notes = [element("p", advice), element("p", ...wouldSend(would))];
  const cells = [element("td", time), element("td", "", "", [seen, summary, ...notes])];
  return element("tr", "", "", [...cells, element("td", "", "", [show])]);
}

function sentRow({ time, text, hex, fate }) {
  const lines = [element("p", `${text}\n${hex}`, "scanned"), element("p", fate, fate === "delivered" ? "good" : "bad")];
  return element("tr", "", "", [element("td", time), element("td", "", "", lines)]);
}

function drawPicture(picture) {
  state.picture = picture;
  part("waiting").hidden = true;
  for (const [id, src] of Object.entries(picture.images ?? {})) Object.assign(part(id), { src, hidden: false });
  drawOverlay();
  fill("meters", picture.meters, meter);
  fill("words", picture.words.map(({ text }) => text), (text) => element("option", text));
  const { is_sent, text, advice } = picture.outcome;
  say("verdict", is_sent ? `Reads: ${withTabs(text)}` : `No read: ${text}`, is_sent ? "good" : "bad");
  say("advice", advice);
  say("seen", is_sent || !picture.text ? "" : `Seen: ${picture.text.replaceAll("\n", " / ").slice(0, 300)}`);
  for (const id of ["toml", "caution", "camera_toml"]) say(id, picture[id]);
  part("camera").hidden = !picture.camera_toml;
  if (!label.isTyped && label.seen !== picture.text) part("label").value = label.seen = picture.text;
  for (const id of ["copy", "keep", "download"]) part(id).disabled = !picture.toml;
  for (const id of ["hold", "save", "point"]) part(id).disabled = false;
}

function drawLiveness({ heading, fault }) {
  say("heading", state.held === null ? heading : "Held picture");
  say("fault", fault);
  part("stage").classList.toggle("stale", Boolean(fault) && state.held === null);
}

function hold(number) {
  if (number !== state.held && label.isTyped) Object.assign(label, { isTyped: false, seen: null });
  Object.assign(state, { held: number, entry: null });
  say("hold", number === null ? "Hold this picture" : "Back to the live picture");
}

function holdShown() {
  if (state.picture && state.held === null) hold(state.picture.number);
}

async function look() {
  const { held, entry, samples, picture } = state;
  const answer = await ask("/look", { held, entry, samples, shown: picture?.number ?? null, draft: draft() });
  answeredAt = performance.now();
  say("state", `Profiles in use: ${answer.profiles.join(", ") || "none"}`);
  fill("problems", answer.problems, (text) => element("li", text));
  const { bundle } = draft();
  fill("bundle", answer.bundles, (name) => Object.assign(element("option", name), { selected: name === bundle }));
  fill("reads", answer.reads, readRow);
  fill("sent", answer.sent, sentRow);
  if (samples === state.samples) drawOutcomes(answer.samples);
  if (!part("saved").textContent) say("saved", `Saves into ${answer.folder}`);
  // An answer to an earlier question must not replace the picture that is being labelled.
  if (held === state.held && entry === state.entry) {
    if (entry !== null || (held !== null && !answer.picture)) hold(answer.picture?.number ?? null);
    if (answer.picture) drawPicture(answer.picture);
  }
  drawLiveness(answer.liveness);
}

function drawSilence(cause) {
  drawLiveness({ heading: "Last picture", fault: `No answer from glyphwire (${cause}). Trying again…` });
}

async function keepLooking() {
  try {
    if (document.hidden) answeredAt = performance.now();
    else await look();
  } catch (error) {
    drawSilence(error.message);
  }
  setTimeout(keepLooking, PAUSE_MS);
}

async function saving(id, path, request, afterwards) {
  try {
    say(id, afterwards((await ask(path, request)).saved), "hint good");
  } catch (error) {
    say(id, `Not saved: ${error.message}`, "hint bad");
  }
}

const profileName = () => part("name").value.toLowerCase().replace(/\.toml$/, "").match(/[a-z0-9]+/g)?.join("-") ?? "draft";

part("hold").onclick = () => hold(state.held === null ? state.picture.number : null);
part("reads").onpointerdown = part("reads").onclick = ({ target, type }) => {
  if (!target.dataset.entry || target.disabled) return;
  Object.assign(state, { held: null, entry: Number(target.dataset.entry) });
  if (type === "click") part("heading").scrollIntoView({ block: "nearest" });
};
part("label").onfocus = part("words").onpointerdown = part("words").onchange = holdShown;
part("label").oninput = () => {
  holdShown();
  label.isTyped = true;
};
part("save").onclick = () => {
  const request = { picture: state.picture.number, text: part("label").value, region: state.region };
  saving("saved", "/save", request, (path) => {
    if (part("label").value === request.text) {
      Object.assign(label, { isTyped: false, seen: state.picture.text });
      hold(null);
    }
    return `Saved ${path}`;
  });
};
part("keep").onclick = () => {
  const request = { name: profileName(), toml: part("toml").textContent };
  saving("copied", "/save-profile", request, (path) => `Saved ${path}. Add that to \`profiles\` in the config, and reload.`);
};
part("copy").onclick = async () => {
  await navigator.clipboard.writeText(part("toml").textContent);
  say("copied", "Copied.", "hint");
};
part("download").onclick = () => {
  const href = `data:application/toml,${encodeURIComponent(part("toml").textContent)}`;
  Object.assign(element("a"), { href, download: `${profileName()}.toml` }).click();
};
part("pattern").oninput = () => say("copied", "");

setInterval(() => performance.now() - answeredAt > SILENCE_MS && !document.hidden && drawSilence("it hangs, or has stopped"), 500);
keepLooking();
