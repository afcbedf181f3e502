// The queue's page: a comparison, and one key for each thing to do with it.

import { answersFor } from "./answers.js";
import { project } from "./api.js";
import { Comparison } from "./comparison.js";
import { button, el, empty, replace } from "./dom.js";
import { failure, toast } from "./notices.js";
import { Questions } from "./questions.js";
import { counted } from "./words.js";
import { undoLast } from "./writer.js";

const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", N: "⇧N" };

export async function queuePage(name, { signal }) {
  const comparison = new Comparison();
  const questions = new Questions(name, show);
  const answers = answersFor(questions, comparison);
  const node = el("div.queue");
  let busy = false;

  const deciding = (act) => async () => {
    if (!comparison.steady) return toast("The comparison has just changed. Look again.");
    busy = true;
    try {
      await act();
    } catch (error) {
      failure(error.message);
    }
    busy = false;
  };
  const decisions = [
    ["c", "Confirm", deciding(answers.confirm), "primary"],
    ["r", "Reject", deciding(answers.reject)],
    ["n", "New", deciding(answers.create)],
    ["s", "Skip", () => questions.skip()],
    ["a", "Not an animal", deciding(answers.notAnimal)],
    ["o", "Other species", deciding(answers.otherSpecies)],
    ["u", "Undo", undoLast],
  ];
  const tools = [
    ["w", "Why", () => comparison.toggleWhy("patches")],
    ["h", "Heat map", () => comparison.toggleWhy("stripes")],
    ["ArrowRight", "Next frame", () => comparison.stepFrame(1)],
    ["l", "Leave frame out", () => comparison.toggleFrame()],
    ["p", "Next reference", () => comparison.stepReference()],
    ["f", "Find", deciding(answers.find)],
    ["N", "New, named", deciding(answers.name)],
    ["d", "Side", deciding(answers.side)],
    ["b", "Box", deciding(answers.box)],
  ];
  const keys = new Map([
    ...[...decisions, ...tools].map(([key, , act]) => [key, act]),
    ...[1, 2, 3, 4, 5, 6, 7].map((place) => [`${place}`, () => comparison.choose(comparison.candidates[place - 1])]),
    ["ArrowLeft", () => comparison.stepFrame(-1)],
    ["ArrowDown", () => comparison.stepCandidate(1)],
    ["ArrowUp", () => comparison.stepCandidate(-1)],
    ["+", () => comparison.viewer.zoom(1.5)],
    ["-", () => comparison.viewer.zoom(1 / 1.5)],
    ["0", () => comparison.viewer.reset()],
  ]);
  const press = (key) => !busy && (questions.current || key === "u") && keys.get(key)();
  const keyButton = (plain) => ([key, label, , kind = plain]) =>
    button([el("kbd", KEY_NAMES[key] ?? key.toUpperCase()), label], () => press(key), kind);
  const legend = el("footer.keys", el("div", decisions.map(keyButton("plain"))), el("div", tools.map(keyButton("quiet"))));

  function show() {
    if (!questions.current) return replace(node, nothingLeft(name, questions));
    if (comparison.node.parentNode !== node) replace(node, comparison.node, legend);
    comparison.show(questions.current);
  }

  function onKey(event) {
    const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
    if (!keys.has(key) || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) press(key);
  }

  signal.addEventListener("abort", () => questions.close());
  await questions.refill();
  addEventListener("keydown", onKey, { signal });
  addEventListener("changed", () => questions.refill().catch((error) => failure(error.message)), { signal });
  return node;
}

function nothingLeft(name, questions) {
  if (questions.waiting > questions.skipped.length) return empty("Fetching the next encounters…");
  if (!project.counts.sightings) return empty("No sightings yet", "Add pictures with wildprint run, or wildprint watch.");
  const other = name === "open" ? "matched" : "open";
  const [skipped, elsewhere] = [questions.skipped.length, project.counts[other]];
  return empty(
    skipped ? "Only skipped encounters are left" : name === "open" ? "Nothing waits for review" : "No matches to confirm",
    skipped > 0 && button(`Go through the ${skipped} skipped`, () => questions.takeUpSkipped(), "primary"),
    elsewhere > 0 && el("a", { href: `#/${other}` }, `Go on to ${counted(elsewhere, `${other} encounter`)}`),
    "New encounters appear here as they arrive.",
  );
}
