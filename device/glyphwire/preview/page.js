"use strict";
// Scanned text only ever goes into textContent and value, so it stays text.

const PAUSE_MS = 250;
const part = (id) => document.getElementById(id);
// `held` is a picture's number. `entry` is a past read whose frame has been asked for.
const state = { region: null, held: null, entry: null, picture: null, dragFrom: null, isLabelEdited: false };
const drawn = new Map();

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function row(...cells) {
  const made = element("tr");
  made.append(...cells);
  return made;
}

// Redraws only on a change, so that a selection or a click in progress survives.
function fill(id, data, make) {
  const key = JSON.stringify(data);
  if (drawn.get(id) !== key) part(id).replaceChildren(...data.map(make));
  drawn.set(id, key);
}

function say(id, text, className) {
  if (part(id).textContent !== text) part(id).textContent = text;
  if (className !== undefined) part(id).className = className;
}

async function ask(path, request) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(request) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const outlines = (shapes, className) => shapes.map((corners) => ({ corners, className }));

function polygon({ corners, className }) {
  const shape = document.createElementNS(part("overlay").namespaceURI, "polygon");
  shape.setAttribute("points", corners.join(" "));
  shape.setAttribute("class", className);
  return shape;
}

function meter({ name, figure, level, is_good, advice }) {
  const box = element("div", "", "meter");
  const bar = Object.assign(element("meter"), { low: 0.5, high: 0.5, optimum: 1, value: Math.max(0.03, level) });
  box.append(element("strong", name), bar, element("span", figure), element("p", advice, is_good ? "good" : "bad"));
  return box;
}

function readRow({ number, time, text, outcome, accepted, frames, has_frame }) {
  const show = element("td");
  if (has_frame) {
    show.append(element("button", "Show"));
    show.firstChild.dataset.entry = number;
  }
  const summary = outcome + (frames > 1 ? ` (${frames} frames)` : "");
  const shortened = text.length > 120 ? `${text.slice(0, 120)}…` : text;
  return row(element("td", time), element("td", shortened, "scanned"), element("td", summary, accepted ? "good" : "bad"), show);
}

function sentRow({ time, text, hex, fate }) {
  const outcome = element("td", fate, fate === "delivered" ? "good" : "bad");
  return row(element("td", time), element("td", `${text}\n${hex}`, "scanned"), outcome);
}

function drawRegion() {
  const [width, height] = state.picture?.size ?? [0, 0];
  const [left, top, right, bottom] = state.region ?? [0, 0, 0, 0];
  const sides = { x: left * width, y: top * height, width: (right - left) * width, height: (bottom - top) * height };
  for (const [name, value] of Object.entries(sides)) part("region").setAttribute(name, value);
  part("clear").disabled = !state.region;
}

function verdict({ error, value, is_doubtful, reason }) {
  if (error) return [error, "bad"];
  if (value === null) return [`No read: ${reason}`, "bad"];
  return is_doubtful ? [`Doubtful, where _ stands: ${value}`, "bad"] : [`Reads: ${value}`, "good"];
}

function drawPicture(picture) {
  state.picture = picture;
  part("waiting").hidden = true;
  for (const id of ["image", "binarized"]) Object.assign(part(id), { src: picture[id], hidden: false });
  part("overlay").setAttribute("viewBox", `0 0 ${picture.size.join(" ")}`);
  fill("lines", [...outlines(picture.lines, ""), ...outlines(picture.field, "field")], polygon);
  fill("meters", picture.meters, meter);
  drawRegion();
  say("verdict", ...verdict(picture));
  say("toml", picture.toml);
  if (!state.isLabelEdited && part("label").value !== picture.text) part("label").value = picture.text;
  part("copy").disabled = !picture.toml;
  part("hold").disabled = part("save").disabled = false;
}

function hold(number) {
  Object.assign(state, { held: number, entry: null, isLabelEdited: false });
  say("heading", number === null ? "Live picture" : "Held picture");
  say("hold", number === null ? "Hold this picture" : "Back to the live picture");
}

async function look() {
  const { held, entry } = state;
  const draft = { pattern: part("pattern").value, bundle: part("bundle").value || "text", upright: part("upright").checked };
  const answer = await ask("/look", { held, entry, draft: { ...draft, region: state.dragFrom ? null : state.region } });
  say("state", `Profiles in use: ${answer.profiles.join(", ") || "none"}`, "");
  fill("problems", answer.problems, (text) => element("li", text));
  fill("bundle", answer.bundles, (name) => Object.assign(element("option", name), { selected: name === draft.bundle }));
  fill("reads", answer.reads, readRow);
  fill("sent", answer.sent, sentRow);
  if (!part("saved").textContent) say("saved", `Saves into ${answer.folder}`);
  // An answer to an earlier question must not replace the picture that is being labelled.
  if (held !== state.held || entry !== state.entry) return;
  if (entry !== null || (held !== null && !answer.picture)) hold(answer.picture?.number ?? null);
  if (answer.picture) drawPicture(answer.picture);
}

async function keepLooking() {
  try {
    if (!document.hidden) await look();
  } catch (error) {
    say("state", `No answer from glyphwire (${error.message}). Trying again…`, "bad");
  }
  setTimeout(keepLooking, PAUSE_MS);
}

function pointer(event) {
  const { left, top, width, height } = part("overlay").getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  return shares.map((share) => Math.round(1000 * Math.min(1, Math.max(0, share))) / 1000);
}

part("overlay").onpointerdown = (event) => {
  state.dragFrom = pointer(event);
  part("overlay").setPointerCapture(event.pointerId);
};
part("overlay").onpointermove = (event) => {
  if (!state.dragFrom) return;
  const [[x, y], [fromX, fromY]] = [pointer(event), state.dragFrom];
  if (Math.abs(x - fromX) < 0.02 || Math.abs(y - fromY) < 0.02) return;
  state.region = [Math.min(x, fromX), Math.min(y, fromY), Math.max(x, fromX), Math.max(y, fromY)];
  drawRegion();
};
part("overlay").onlostpointercapture = () => (state.dragFrom = null);
part("clear").onclick = () => {
  state.region = null;
  drawRegion();
};
part("hold").onclick = () => hold(state.held === null ? state.picture.number : null);
part("reads").onpointerdown = part("reads").onclick = ({ target }) => {
  if (target.dataset.entry) Object.assign(state, { held: null, entry: Number(target.dataset.entry) });
};
part("label").onfocus = () => state.picture && state.held === null && hold(state.picture.number);
part("label").oninput = () => (state.isLabelEdited = true);
part("pattern").oninput = () => say("copied", "");
part("copy").onclick = async () => {
  await navigator.clipboard.writeText(part("toml").textContent);
  say("copied", "Copied.");
};
part("save").onclick = async () => {
  try {
    const answer = await ask("/save", { picture: state.picture.number, text: part("label").value, region: state.region });
    say("saved", `Saved ${answer.saved}`, "hint good");
    hold(null);
  } catch (error) {
    say("saved", `Not saved: ${error.message}`, "hint bad");
  }
};

keepLooking();
