// The values that have been pointed at, and the profile that they give.

import { ask, draft, element, fill, part, say, state, wouldSend } from "./parts.js";

let turns = Promise.resolve();

// Each change waits for the one before it, so that quick clicks all count, in order.
function change(step) {
  turns = turns.then(async () => {
    try {
      say("pointed", "Drafting…", "hint");
      await step();
      drawSamples();
      const { samples } = state;
      state.drafted = "";
      if (samples.length) state.drafted = (await ask("/generalise", { samples, draft: draft() })).drafted;
      say("pointed", samples.length ? "Drafted. Show another item and point at the same value, to widen it." : "", "hint");
    } catch (error) {
      say("pointed", `Not drafted: ${error.message}`, "hint bad");
    }
  });
}

export function pointAt(picture, where) {
  change(async () => {
    const sample = await ask("/point", { picture, where, samples: state.samples, draft: draft() });
    const others = state.samples.filter((each) => each.picture !== picture || each.mark.name !== sample.mark.name);
    state.samples = [...others, sample];
    part("pattern").value = "";
  });
}

function input(id, label, value, onchange) {
  const made = Object.assign(element(id.startsWith("text") ? "textarea" : "input", "", "scanned"), { id, value });
  Object.assign(made, { ariaLabel: label, spellcheck: false, rows: value.split("\n").length });
  made.onchange = () => change(() => onchange(made.value.trim()));
  return made;
}

function sampleRow({ mark }, number) {
  const remove = Object.assign(element("button", "Remove"), { id: `remove-${number}` });
  const own = state.samples[number];
  remove.onclick = () => change(() => (state.samples = state.samples.filter((each) => each !== own)));
  const name = input(`name-${number}`, "Name of the value", mark.name, (typed) => rename(own, typed));
  const text = input(`text-${number}`, "The value as it is printed", mark.text, (typed) => (own.mark.text = typed));
  return element("li", "", "", [name, text, remove, Object.assign(element("p"), { id: `would-${number}` })]);
}

// A new name is for every sample of that value. One that is in use moves this sample alone to that value.
function rename({ mark }, name) {
  const marks = state.samples.map((each) => each.mark);
  const isInUse = marks.some((each) => each.name === name);
  for (const each of isInUse ? [mark] : marks.filter((each) => each.name === mark.name)) each.name = name;
}

function drawSamples() {
  fill("samples", state.samples, sampleRow);
}

export function drawOutcomes(outcomes) {
  outcomes.forEach((outcome, number) => part(`would-${number}`) && say(`would-${number}`, ...wouldSend(outcome)));
}

part("point").onclick = () => {
  const at = state.picture?.words[part("words").selectedIndex]?.at;
  if (at) pointAt(state.picture.number, [...at, ...at]);
};
part("bundle").onchange = part("upright").onchange = () => change(() => {});
