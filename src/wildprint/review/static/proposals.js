// Groups of unmatched encounters that seem to be one animal each, to accept as new individuals.

import { ask } from "./api.js";
import { askChoice, askNewName } from "./dialogs.js";
import { button, el, empty, heading } from "./dom.js";
import { failure } from "./notices.js";
import { idsOf } from "./questions.js";
import { thumbnail } from "./sheet.js";
import { counted, joined, percent, when } from "./words.js";
import { decide, written } from "./writer.js";

const WORTH_A_LOOK = 0.5;
const skipped = [];

export async function proposalsPage({ reload, signal }) {
  const { proposals } = await ask("proposals", skipped);
  if (!proposals.length) {
    addEventListener("changed", reload, { signal });
    const again = () => (skipped.splice(0), reload());
    return empty(
      "No proposals",
      "wildprint proposes an individual when encounters match each other and nobody in the catalog.",
      el("a", { href: "#/species" }, "A first survey starts by picking its species"),
      skipped.length > 0 && button(`Show the ${skipped.length} skipped`, again),
    );
  }
  const list = el("div.stack", proposals.map((one) => proposalCard(one, () => list.children.length || reload())));
  const note = "Each group seems to be one animal that is not in the catalog. Click an encounter to leave it out.";
  return el("div.page", heading("Proposed individuals", note), list);
}

function proposalCard({ proposal, encounters }, gone) {
  const leftOut = new Set();
  const remove = () => (card.remove(), gone());

  async function accept(asking) {
    const kept = encounters.filter((one) => !leftOut.has(one));
    const given = kept.length && (await asking());
    if (!given) return;
    // An animal that was named a moment ago must not be named twice.
    await written();
    const [best] = (await ask("candidates", idsOf(kept.map(({ frames }) => frames[0])))).candidates;
    let action = "new";
    if (best && !best.rejected && best.probability >= WORTH_A_LOOK) {
      const title = `This may be ${best.individual} (${percent(best.probability)})`;
      action = await askChoice(title, [["Compare them in the queue", "compare"], ["It is new", "new"]]);
    }
    if (action === "compare") location.hash = "#/open";
    if (action !== "new") return;
    const ids = kept.flatMap(({ frames }) => idsOf(frames));
    if (await decide("New individual", (send) => send("new", ids, given.name))) remove();
  }

  const accepting = (asking) => async () => {
    tools.inert = true;
    await accept(asking).catch((error) => failure(error.message));
    tools.inert = false;
  };
  const tools = el(
    "div.tools",
    button("Accept as new", accepting(() => ({ name: null })), "primary"),
    button("Accept and name…", accepting(askNewName)),
    button("Skip", () => (skipped.push(proposal), remove()), "quiet"),
  );
  const member = (encounter) => {
    const toggle = () => (figure.classList.toggle("left-out") ? leftOut.add(encounter) : leftOut.delete(encounter));
    const [first, ...others] = encounter.frames.map((frame) => thumbnail(frame, null, toggle));
    const caption = el("figcaption.muted", joined(encounter.station, when(encounter.time)));
    const figure = el("figure", first, el("div.sheet.small", others), caption);
    return figure;
  };
  const stations = new Set(encounters.map(({ station }) => station));
  const summary = joined(counted(encounters.length, "encounter"), counted(stations.size, "station"));
  const card = el(
    "section.card.proposal",
    el("div.heading", el("h2", proposal, el("span.muted", summary)), tools),
    el("div.sheet.large", encounters.map(member)),
  );
  return card;
}
