// The picture: what is drawn over it, and the region, by mouse, finger or keyboard.

import { fill, part, state } from "./parts.js";
import { pointAt } from "./samples.js";

const SIDES = ["left", "top", "right", "bottom"];
const LEAST_DRAG = 0.012;
let drag = null;

function polygon({ corners, kind }) {
  const shape = document.createElementNS(part("overlay").namespaceURI, "polygon");
  shape.setAttribute("points", corners.join(" "));
  shape.setAttribute("class", kind);
  return shape;
}

export function drawOverlay() {
  if (!state.picture) return;
  const { size: [width, height], number, outlines, camera_region } = state.picture;
  const samples = state.samples.filter(({ picture }) => picture === number).map(({ mark }) => [mark.box, "sample"]);
  const boxes = [[camera_region, "camera"], [state.region, "region"], [drag?.box, "region"], ...samples];
  const shapes = boxes.filter(([box]) => box).map(([[left, top, right, bottom], kind]) => {
    const corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
    return { corners: corners.map(([x, y]) => [x * width, y * height]), kind };
  });
  part("overlay").setAttribute("viewBox", `0 0 ${width} ${height}`);
  fill("lines", outlines, polygon);
  fill("boxes", shapes, polygon);
}

function setRegion(region) {
  state.region = region;
  SIDES.forEach((side, number) => {
    part(side).value = Math.round(1000 * (region ?? [0, 0, 1, 1])[number]) / 10;
    part(side).setCustomValidity("");
  });
  drawOverlay();
}

function pointer(event) {
  const { left, top, width, height } = part("overlay").getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  return shares.map((share) => Math.round(1000 * Math.min(1, Math.max(0, share))) / 1000);
}

part("overlay").onpointerdown = (event) => {
  if (!state.picture || event.button) return;
  drag = { from: pointer(event), box: null, picture: state.picture.number };
  part("overlay").setPointerCapture(event.pointerId);
};
part("overlay").onpointermove = (event) => {
  if (!drag) return;
  const [[x, y], [fromX, fromY]] = [pointer(event), drag.from];
  if (!drag.box && Math.hypot(x - fromX, y - fromY) < LEAST_DRAG) return;
  drag.box = [Math.min(x, fromX), Math.min(y, fromY), Math.max(x, fromX), Math.max(y, fromY)];
  drawOverlay();
};
part("overlay").onpointerup = () => {
  if (!drag) return;
  const { from, box, picture } = drag;
  const isFlat = box && Math.min(box[2] - box[0], box[3] - box[1]) < LEAST_DRAG;
  drag = null;
  if (box && !isFlat && !part("drag-points").checked) setRegion(box);
  else pointAt(picture, box ?? [...from, ...from]);
};
part("overlay").onlostpointercapture = () => {
  drag = null;
  drawOverlay();
};
part("sides").oninput = ({ target }) => {
  const region = SIDES.map((side) => part(side).valueAsNumber / 100);
  const isValid = region.every((share) => share >= 0 && share <= 1) && region[0] < region[2] && region[1] < region[3];
  for (const side of SIDES) part(side).setCustomValidity("");
  if (!isValid) return target.setCustomValidity("From 0 to 100, with left below right and top below bottom.");
  state.region = region.join() === "0,0,1,1" ? null : region;
  drawOverlay();
};
part("clear").onclick = () => setRegion(null);
