// Tightens a sighting's box. Only its stored crop is at hand, so a box can shrink but not grow.

import { ask } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, el } from "./dom.js";

const LEAST_SIDE = 0.05;

/** Resolves to x, y, w and h as fractions of the source picture, or to null. */
export async function askBox(id) {
  const stored = await ask(`box/${id}`);
  const drawn = await dialog("Drag a box around the animal", (answer) => {
    let start = null;
    let box = [0, 0, 1, 1];
    const outline = el("div.outline");
    const place = (event) => {
      const { left, top, width, height } = surface.getBoundingClientRect();
      return [(event.clientX - left) / width, (event.clientY - top) / height].map((at) => Math.min(Math.max(at, 0), 1));
    };
    const drag = (event) => {
      if (!start) return;
      const [x, y] = place(event);
      box = [Math.min(x, start[0]), Math.min(y, start[1]), Math.abs(x - start[0]), Math.abs(y - start[1])];
      const [left, top, width, height] = box.map((at) => `${100 * at}%`);
      Object.assign(outline.style, { left, top, width, height });
      save.disabled = Math.min(box[2], box[3]) < LEAST_SIDE;
    };
    const surface = el(
      "div.boxing",
      {
        onpointerdown: (event) => ((start = place(event)), surface.setPointerCapture(event.pointerId)),
        onpointermove: drag,
        onpointerup: () => (start = null),
      },
      el("img", { src: `pictures/${id}`, alt: "The stored crop", draggable: false }),
      outline,
    );
    const save = button("Save box", () => answer(box), "primary");
    return [surface, el("div.row", save)];
  });
  if (!drawn) return null;
  const [x, y, w, h] = drawn;
  return [stored.x + x * stored.w, stored.y + y * stored.h, w * stored.w, h * stored.h].map(String);
}
