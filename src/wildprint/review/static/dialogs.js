// Questions that need more than a key. Each resolves to the answer, or to null where it is cancelled.

import { ask, pictureUrl } from "./api.js";
import { button, el, replace } from "./dom.js";
import { counted } from "./words.js";
import { written } from "./writer.js";

const CHOICES_SHOWN = 60;

/** `build(answer)` gives the content. */
export function dialog(title, build) {
  return new Promise((resolve) => {
    const answer = (value) => (node.remove(), resolve(value));
    const node = el("dialog", { onclose: () => answer(null) }, el("h2", title), build(answer));
    node.append(el("button.close", { "aria-label": "Cancel", onclick: () => answer(null) }, "×"));
    document.body.append(node);
    node.showModal();
  });
}

const form = (submitted, ...parts) =>
  el("form.row", { onsubmit: (event) => (event.preventDefault(), submitted()) }, parts);

export const askText = (title, { value = "", placeholder = "", verb = "Save" } = {}) =>
  dialog(title, (answer) => {
    const input = el("input", { value, placeholder, maxlength: 200, "aria-label": title, onfocus: () => input.select() });
    return form(() => answer(input.value.trim()), input, el("button.primary", verb));
  });

/** Resolves to {name}, whose name is null where wildprint is to make one. */
export async function askNewName() {
  const name = await askText("Name the new individual", { placeholder: "Leave empty for the next ID", verb: "Create" });
  return name === null ? null : { name: name || null };
}

export const askChoice = (title, choices) =>
  dialog(title, (answer) => el("div.row", choices.map(([label, value]) => button(label, () => answer(value)))));

export function askSide(kind) {
  const sides = kind === "print" ? ["left-hind", "right-hind", "left-front", "right-front"] : ["left", "right"];
  const title = kind === "print" ? "Which foot is it?" : "Which of its flanks does the animal show?";
  return askChoice(title, [...sides, "unknown"].map((side) => [side.replace("-", " "), side]));
}

export async function askIndividual(title, except = null) {
  await written();
  const { individuals } = await ask("individuals");
  return dialog(title, (answer) => {
    const list = el("div.choices");
    let matching;
    const narrow = () => {
      const typed = input.value.trim().toLowerCase();
      matching = individuals
        .filter(({ individual }) => individual !== except && individual.toLowerCase().includes(typed))
        .sort((a, b) => (b.individual.toLowerCase() === typed) - (a.individual.toLowerCase() === typed));
      const choice = ({ individual, cover, encounters }) =>
        el(
          "button.choice",
          { onclick: () => answer(individual) },
          el("img", { src: pictureUrl(cover.id), alt: "", loading: "lazy" }),
          el("span.name", individual),
          el("span.muted", counted(encounters, "encounter")),
        );
      replace(list, matching.length ? matching.slice(0, CHOICES_SHOWN).map(choice) : el("p.muted", "No such name."));
    };
    const input = el("input", { placeholder: "Type a name", "aria-label": "Name", oninput: narrow });
    narrow();
    return [form(() => matching.length && answer(matching[0].individual), input), list];
  });
}
