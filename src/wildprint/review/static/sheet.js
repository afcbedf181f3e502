// Thumbnails, and a selection among them with a bar of things to do to it.

import { pictureUrl } from "./api.js";
import { button, el, replace } from "./dom.js";
import { failure } from "./notices.js";
import { counted, joined, sideOf, when } from "./words.js";

export function thumbnail(frame, pressed, onclick) {
  const title = joined(frame.file, frame.time && when(frame.time), sideOf(frame), frame.reason);
  const picture = el("img", { src: pictureUrl(frame.id), alt: title, loading: "lazy" });
  picture.onerror = () => picture.replaceWith(el("span", "no picture"));
  return el("button.thumbnail", { title, "aria-pressed": pressed, "data-id": frame.id, onclick }, picture);
}

export class Selection {
  bar = el("div.selection");
  #tiles = new Map();
  #chosen = new Set();
  #actions;

  /** `actions(frames)` gives [label, act, kind] for each thing that can be done to those frames. */
  constructor(actions) {
    this.#actions = actions;
  }

  tile(frame) {
    const tile = thumbnail(frame, this.#chosen.has(frame), () => this.toggle([frame]));
    this.#tiles.set(frame, tile);
    return tile;
  }

  toggle(frames) {
    const on = !frames.every((frame) => this.#chosen.has(frame));
    for (const frame of frames) {
      on ? this.#chosen.add(frame) : this.#chosen.delete(frame);
      this.#tiles.get(frame)?.setAttribute("aria-pressed", on);
    }
    const chosen = [...this.#chosen];
    const run = (act) => async () => {
      this.bar.inert = true;
      await act().catch((error) => failure(error.message));
      this.bar.inert = false;
    };
    replace(
      this.bar,
      chosen.length > 0 && [
        el("strong", `${counted(chosen.length, "picture")} selected`),
        this.#actions(chosen).filter(Boolean).map(([label, act, kind]) => button(label, run(act), kind)),
        button("Clear", () => this.toggle(chosen), "quiet"),
      ],
    );
  }
}
