// Every decision, with who made it and when. Any of them can be undone.

import { ask } from "./api.js";
import { button, el, empty, heading, table, tag } from "./dom.js";
import { thumbnail } from "./sheet.js";
import { counted } from "./words.js";
import { undoEarlier } from "./writer.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function described({ action, individual, first_name, value, sightings }) {
  const [these, name] = [counted(sightings, "sighting"), el("span.name", individual)];
  const joining = (verb) => [`${verb} `, el("span.name", first_name), " into ", name];
  return {
    enroll: [`Enrolled ${these}`],
    confirm: [`Confirmed ${these} as `, name],
    reject: ["Rejected ", name, ` for ${these}`],
    new: [`Named ${these} `, el("span.name", first_name)],
    split: [`Split off ${these} as `, el("span.name", first_name)],
    rename: ["Renamed ", el("span.name", first_name), " to ", el("span.name", value)],
    merge: joining("Merged"),
    link: sightings ? [`Linked ${these} to `, name] : joining("Linked"),
    side: [`Set the side of ${these} to ${value}`],
    box: ["Changed a box"],
    "not-animal": [`Set aside ${these}: not an animal`],
    "other-species": [`Set aside ${these}: other species`],
    restore: [`Restored ${these}`],
    pick: [`Picked ${these} as the survey's species`],
    undo: [`Undid decision ${value}`],
  }[action];
}

export async function historyPage(before, { reload }) {
  const { decisions, page_size } = await ask(before ? `history?${new URLSearchParams({ before })}` : "history");
  if (!decisions.length) return empty("No decisions yet");
  const row = (decision) => [
    el("span.muted", decision.decision_id),
    el(decision.undone ? "s" : "span", described(decision)),
    el("div.sheet.small", { inert: "" }, decision.examples.map((id) => thumbnail({ id }))),
    decision.made_by,
    TIME.format(decision.made_at),
    decision.undone
      ? tag("set_aside", "undone")
      : decision.action !== "undo" && button("Undo", () => undoEarlier(decision.decision_id).then(reload)),
  ];
  return el(
    "div.page",
    heading("History", "Nothing is ever erased: an undo is logged like any other decision."),
    el("section.card.history", table(["No.", "Decision", "", "By", "When", ""], decisions.map(row))),
    decisions.length === page_size && el("a", { href: `#/history/${decisions.at(-1).decision_id}` }, "Earlier decisions"),
  );
}
