// Sightings that were set aside, by wildprint or by a person, and the way back.

import { ask } from "./api.js";
import { button, el, empty, heading } from "./dom.js";
import { idsOf } from "./questions.js";
import { Selection } from "./sheet.js";

export async function setAsidePage(query, { change }) {
  const asked = new URLSearchParams(query);
  const { reasons, frames, page_size, counts } = await ask(`set-aside?${asked}`);
  const pick = el("a", { href: "#/species" }, "Pick the survey's species");
  if (!reasons.length) return empty("Nothing is set aside", "Poor pictures and other species would wait here.", pick);
  const [reason, offset] = [asked.get("reason"), Number(asked.get("offset"))];
  const address = (wanted, from = 0) =>
    `#/set-aside/${encodeURIComponent(new URLSearchParams({ ...(wanted && { reason: wanted }), offset: from }))}`;
  const filter = (wanted, count) =>
    el("a.filter", { href: address(wanted), "aria-current": wanted === reason }, `${wanted ?? "all"} ${count.toLocaleString()}`);
  const selection = new Selection((chosen) => [
    ["Restore", () => change("Restored to the queue", "restore", idsOf(chosen)), "primary"],
    chosen.every((frame) => frame.reason === "other species") && [
      "Restore, as examples of our species",
      () => change("Picked as the survey's species", "pick", idsOf(chosen)),
    ],
  ]);
  return el(
    "div.page",
    heading("Set aside", "These count for nothing. Select any that should.", pick, button("Select all", () => selection.toggle(frames))),
    el("div.row", filter(null, counts.set_aside), reasons.map((one) => filter(one.reason, one.count))),
    el("div.sheet.large", frames.map((frame) => el("figure", selection.tile(frame), el("figcaption.muted", frame.reason)))),
    el(
      "div.row",
      offset > 0 && el("a", { href: address(reason, Math.max(offset - page_size, 0)) }, "Later sightings"),
      frames.length === page_size && el("a", { href: address(reason, offset + page_size) }, "Earlier sightings"),
    ),
    selection.bar,
  );
}
