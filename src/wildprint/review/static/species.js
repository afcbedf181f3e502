// A first survey starts here: the person shows wildprint which of the animals is theirs.

import { ask, project } from "./api.js";
import { button, el, empty, heading } from "./dom.js";
import { idsOf } from "./questions.js";
import { Selection } from "./sheet.js";
import { counted } from "./words.js";
import { decide } from "./writer.js";

export async function speciesPage() {
  const { groups } = await ask("look-alikes");
  if (!groups.length) return empty("No pictures to pick from yet");
  const pick = async (frames) => {
    const saved = await decide("Picked as the survey's species", (send) => send("pick", idsOf(frames)));
    if (saved) location.hash = "#/proposals";
  };
  const selection = new Selection((frames) => [["These are our species", () => pick(frames), "primary"]]);
  const group = ({ size, ids }) => {
    const frames = ids.map((id) => ({ id, kind: "coat" }));
    return el(
      "section.card",
      size && el("h3", counted(size, "look-alike"), button("Select these", () => selection.toggle(frames), "quiet")),
      el("div.sheet", frames.map((frame) => selection.tile(frame))),
    );
  };
  const note = groups[0].size
    ? "Pick five or so, by day and by night. Pictures unlike them are set aside, where you can restore them."
    : "Pick five or so. The fast profile cannot tell species apart, so set others aside as you review.";
  return el(
    "div.page",
    heading(`Which pictures show ${project.species ?? "your species"}?`, note),
    el("div.columns", groups.map(group)),
    selection.bar,
  );
}
