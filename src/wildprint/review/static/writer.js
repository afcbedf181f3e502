// Writes decisions one after another while the pages move on, and undoes them in reverse.

import { ask } from "./api.js";
import { button } from "./dom.js";
import { failure, toast } from "./notices.js";

const made = [];
let line = Promise.resolve();
let pending = 0;
let failed = false;

export const writer = {
  by: "",
  turn: 0, // goes up with each change to the project: whatever was fetched at an earlier turn may be stale
  lastAt: 0,
};

/** Resolves once everything decided so far is written, or has failed. */
export const written = () => line;

function inTurn(label, work) {
  const show = () =>
    document.getElementById("saving").replaceChildren(pending ? `Saving ${pending}…` : failed ? "Failed" : "Saved");
  if (!pending) failed = false;
  pending += 1;
  writer.turn += 1;
  writer.lastAt = performance.now();
  show();
  line = line
    .then(work)
    .then(() => true)
    .catch((error) => {
      // Short of a refusal, the server may have failed after writing it.
      failure(`${error.refused ? "Not saved" : "Perhaps not saved (see History)"}: ${label}. ${error.message}`);
      failed = true;
      return false;
    })
    .finally(() => ((pending -= 1), show()));
  return line;
}

const post = (action, list, name) => ask("decisions", { action, arguments: list, name, by: writer.by });

/**
 * `work(send)` calls send(action, arguments, name) once or more; one undo takes all of that back.
 * `takeBack` is called when that is asked for. Resolves to whether all was written.
 */
export function decide(label, work, takeBack = () => {}) {
  const entry = { label, ids: [], takeBack };
  const announce = (text) => toast(text, button("Undo", undoLast));
  made.push(entry);
  announce(label);
  const send = async (...decision) => {
    const answer = await post(...decision);
    entry.ids.unshift(answer.decision_id);
    if (answer.individual && made.at(-1) === entry) announce((entry.label = `New individual ${answer.individual}`));
    return answer;
  };
  return inTurn(label, () =>
    work(send).finally(() => {
      if (!entry.ids.length && made.includes(entry)) made.splice(made.indexOf(entry), 1);
    }),
  );
}

export function undoLast() {
  const entry = made.pop();
  if (!entry) return toast("Nothing to undo here. Earlier decisions are under History.");
  toast(`Undone: ${entry.label}`);
  inTurn(`undoing “${entry.label}”`, async () => {
    for (const id of entry.ids) await post("undo", [String(id)]);
  });
  entry.takeBack();
  dispatchEvent(new Event("undone"));
}

export function undoEarlier(id) {
  const index = made.findIndex((entry) => entry.ids.includes(id));
  if (index >= 0) made.splice(index, 1);
  toast(`Undone: decision ${id}`);
  return inTurn(`undoing decision ${id}`, () => post("undo", [String(id)]));
}

addEventListener("beforeunload", (event) => pending && event.preventDefault());
