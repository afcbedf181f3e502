// The catalog.

import { ask, pictureUrl } from "./api.js";
import { el, empty, heading, individualAddress, replace } from "./dom.js";
import { counted, day } from "./words.js";

export async function individualsPage() {
  const { individuals } = await ask("individuals");
  if (!individuals.length) {
    return empty("No individuals yet", "Name them in the review queue, accept proposals, or use wildprint enroll.");
  }
  const cards = individuals.map(({ individual, cover, encounters, last_seen }) =>
    el(
      "a.card.animal",
      { href: individualAddress(individual) },
      el("img", { src: pictureUrl(cover.id), alt: "", loading: "lazy" }),
      el("span.name", individual),
      el("span.muted", counted(encounters, "encounter")),
      last_seen && el("span.muted", `last seen ${day(last_seen)}`),
    ),
  );
  const grid = el("div.animals", cards);
  const narrow = ({ target }) => {
    const typed = target.value.trim().toLowerCase();
    replace(grid, cards.filter((_, at) => individuals[at].individual.toLowerCase().includes(typed)));
  };
  const search = el("input", { type: "search", placeholder: "Find by name", "aria-label": "Find by name", oninput: narrow });
  return el("div.page", heading(counted(individuals.length, "individual"), "Proposals are not counted.", search), grid);
}
