// One encounter beside its candidates: which frame, candidate and reference are in view, and why they match.

import { ask, pictureUrl } from "./api.js";
import { el, individualLink, replace, table, tag } from "./dom.js";
import { failure, toast } from "./notices.js";
import { thumbnail } from "./sheet.js";
import { Viewer } from "./viewer.js";
import { counted, joined, percent, sideOf, when } from "./words.js";

const STEADY_MS = 700; // a key pressed sooner after the candidate changed by itself was meant for the one before

const after = (list, item, steps) => list[(list.indexOf(item) + steps + list.length) % list.length];

export class Comparison {
  viewer = new Viewer();
  question = null;
  frame = null;
  candidate = null;
  leftOut = new Set();
  why = null; // "patches" or "stripes"; for prints, either shows the outlines
  #reference = null;
  #found = []; // individuals that the person looked up
  #chosen = false;
  #steadyFrom = 0;
  #drawing = 0;
  #parts = Object.fromEntries(
    ["ours", "theirs", "frames", "references", "candidates", "note", "measures"].map((name) => [name, el(`div.${name}`)]),
  );

  constructor() {
    const [parts, [left, right]] = [this.#parts, this.viewer.canvases];
    this.node = el(
      "div.comparison",
      el("section.pane", { "aria-label": "Encounter" }, parts.ours, el("div.stage", left), parts.frames),
      el("section.pane", { "aria-label": "Candidate" }, parts.theirs, el("div.stage", right, parts.note), parts.references),
      parts.candidates,
      parts.measures,
    );
  }

  get candidates() {
    const listed = ({ individual }) => this.question.candidates.some((one) => one.individual === individual);
    return [...this.question.candidates, ...this.#found.filter((one) => !listed(one))];
  }

  /** Whether the person has had a chance to see what is on the screen. */
  get steady() {
    return "shown" in this.node.dataset && performance.now() >= this.#steadyFrom;
  }

  show(question) {
    if (question !== this.question) {
      [this.question, this.leftOut, this.#found, this.#chosen] = [question, new Set(), [], false];
      [this.frame, this.#steadyFrom] = [question.frames[0], 0];
      delete this.node.dataset.shown;
      this.viewer.reset();
      return this.#select(question.candidates[0]);
    }
    const same = this.candidates.find((one) => one.individual === this.candidate?.individual);
    const wanted = (this.#chosen && same) || this.candidates[0];
    if (wanted?.individual === this.candidate?.individual) {
      this.candidate = wanted ?? null;
      this.#reference = wanted?.references.find(({ id }) => id === this.#reference.id) ?? wanted?.references[0];
      return this.render();
    }
    this.#steadyFrom = performance.now() + STEADY_MS;
    if (wanted) toast(`Ranked again: ${wanted.individual} now comes first`);
    this.#select(wanted);
  }

  choose(candidate) {
    if (!candidate) return;
    this.#chosen = true;
    this.#select(candidate);
  }

  add(individual, references) {
    const alike = ({ kind, side }) => 2 * (kind === this.frame.kind) + (side === this.frame.side);
    this.#found = [{ individual, probability: null, references: references.sort((a, b) => alike(b) - alike(a)) }];
    this.choose(this.candidates.find((one) => one.individual === individual));
  }

  passOver() {
    this.candidate.rejected = true;
    this.choose(this.candidates.find((one) => !one.rejected) ?? this.candidate);
  }

  stepCandidate(steps) {
    this.choose(after(this.candidates, this.candidate, steps));
  }

  stepFrame(steps) {
    this.frame = after(this.question.frames, this.frame, steps);
    this.render();
  }

  stepReference() {
    if (this.candidate) this.#reference = after(this.candidate.references, this.#reference, 1);
    this.render();
  }

  toggleFrame({ id } = this.frame) {
    if (!this.leftOut.delete(id)) {
      if (this.leftOut.size + 1 === this.question.frames.length) return toast("A decision needs at least one frame.");
      this.leftOut.add(id);
    }
    this.render();
  }

  toggleWhy(how) {
    this.why = this.why === how ? null : how;
    this.render();
  }

  #select(candidate = null) {
    [this.candidate, this.#reference] = [candidate, candidate?.references[0]];
    this.frame = this.question.frames.find(({ id }) => id === candidate?.frame) ?? this.frame;
    this.render();
  }

  render() {
    const [{ question, frame, candidate }, parts, reference] = [this, this.#parts, this.#reference];
    const hint = question.proposal && question.alike > 1 && `like ${counted(question.alike - 1, "other encounter")}`;
    replace(
      parts.ours,
      el("h2", question.station),
      el("span.muted", joined(when(frame.time), sideOf(frame), frame.file)),
      question.status === "new" && tag("new", joined("looks new", hint)),
    );
    replace(
      parts.theirs,
      el("h2", candidate ? individualLink(candidate.individual) : "No candidate"),
      candidate && el("span.muted", sideOf(reference)),
      candidate && el("strong.chance", chance(candidate)),
    );
    replace(parts.frames, question.frames.map((one) => this.#frameTile(one)));
    replace(
      parts.references,
      candidate?.references.map((one) =>
        thumbnail(one, one === reference, () => ((this.#reference = one), this.render())),
      ),
    );
    replace(parts.candidates, this.candidates.map((one, place) => this.#candidateCard(one, place)));
    for (const chosen of this.node.querySelectorAll("[aria-pressed=true]")) {
      chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    this.#draw().catch((error) => failure(error.message));
  }

  #frameTile(frame) {
    const kept = !this.leftOut.has(frame.id);
    const tick = { type: "checkbox", checked: kept ? "" : null, "aria-label": `Include ${frame.file} in the decision` };
    return el(
      kept ? "div.frame" : "div.frame.left-out",
      thumbnail(frame, frame === this.frame, () => ((this.frame = frame), this.render())),
      this.question.frames.length > 1 &&
        el("input", tick, { onclick: (event) => (event.preventDefault(), this.toggleFrame(frame)) }),
    );
  }

  #candidateCard(candidate, place) {
    return el(
      candidate.rejected ? "button.candidate.rejected" : "button.candidate",
      { "aria-pressed": candidate === this.candidate, onclick: () => this.choose(candidate) },
      el("img", { src: pictureUrl(candidate.references[0].id), alt: "" }),
      el("kbd", place + 1),
      el("span.name", candidate.individual),
      el("span.muted", chance(candidate)),
      el("span.meter", el("span", { style: { width: `${100 * candidate.probability}%` } })),
    );
  }

  async #draw() {
    const [drawing, { frame, why }, reference, parts] = [++this.#drawing, this, this.#reference, this.#parts];
    const urls = [pictureUrl(frame.id), reference && pictureUrl(reference.id)];
    replace(parts.note, !reference && "Nobody in the catalog to compare it with. Press N to name a new individual.");
    replace(parts.measures);
    this.node.dataset.why = "";
    await this.viewer.show(urls);
    if (drawing !== this.#drawing) return;
    this.node.dataset.shown = this.question.encounter_id;
    if (!why || reference?.kind !== frame.kind) return;
    const how = frame.kind === "print" ? "outlines" : why;
    const { pictures, patches, measurements } = await this.#reasons(`why/${how}/${frame.id}/${reference.id}`, urls);
    if (drawing !== this.#drawing) return;
    if (patches?.length === 0) replace(parts.note, "No patches correspond.");
    if (measurements) replace(parts.measures, measurementTable(measurements));
    await this.viewer.show(pictures ?? urls, patches);
    this.node.dataset.why = how;
  }

  #lastReasons = {};

  #reasons(path, urls) {
    const key = path + urls;
    if (this.#lastReasons.key !== key) this.#lastReasons = { key, answer: ask(path) };
    return this.#lastReasons.answer;
  }
}

function chance({ probability, rejected }) {
  if (rejected) return "rejected";
  return probability === null ? "looked up" : percent(probability);
}

const measurementTable = (rows) =>
  table(
    ["", ...rows.map(([name]) => name.replaceAll("_", " "))],
    ["This print", "Candidate"].map((whose, at) => [whose, ...rows.map((row) => row[at + 1].toFixed(1))]),
  );
