// The queue in the browser. The next comparisons are always at hand, and are ranked again as the catalog changes.

import { ask, pictureUrl, showCounts } from "./api.js";
import { failure } from "./notices.js";
import { load } from "./viewer.js";
import { writer, written } from "./writer.js";

const PREPARED = 4; // these keep their places, and have their pictures loaded
const RANKED_AHEAD = 2;
const REFILL_BELOW = 80; // a refill takes seconds in a large project, and must not be waited for

export const idsOf = (frames) => frames.map((frame) => frame.id);

export class Questions {
  list = [];
  skipped = [];
  waiting = 0;
  #name;
  #changed;
  #answered = new Map(); // question -> whether its decision is written
  #refilling = null;
  #ranking = false;
  #open = true;

  /** `changed` is called when the first question or its candidates change by themselves. */
  constructor(name, changed) {
    [this.#name, this.#changed] = [name, changed];
  }

  get current() {
    return this.list[0];
  }

  close() {
    this.#open = false;
  }

  skip() {
    this.skipped.push(this.list.shift());
    this.#moved(0);
  }

  takeUpSkipped() {
    this.list.push(...this.skipped.splice(0));
    this.#moved(0);
  }

  /** `saving` resolves to whether the decision was written. A question whose decision fails comes round again. */
  async answer(saving) {
    const question = this.list.shift();
    this.#answered.set(question, false);
    this.#moved(-1);
    const saved = await saving;
    if (this.#answered.has(question)) saved ? this.#answered.set(question, true) : this.putBack(question, 1);
  }

  putBack(question, place = 0) {
    const before = this.list.length + this.skipped.length;
    this.#answered.delete(question);
    [this.list, this.skipped] = [without(this.list, [question]), without(this.skipped, [question])];
    this.list.splice(place, 0, question);
    this.#moved(this.list.length + this.skipped.length - before);
  }

  refill() {
    this.#refilling ??= this.#fetch().finally(() => (this.#refilling = null));
    return this.#refilling;
  }

  /** Ranks a question against the catalog with every decision made so far. */
  async rank(question) {
    const turn = writer.turn;
    if (question.ranking?.turn !== turn) {
      const done = written()
        .then(() => ask("candidates", idsOf(question.frames)))
        .then(({ candidates }) => {
          if (question.rankedAt > turn) return;
          Object.assign(question, { candidates, rankedAt: turn });
          if (question === this.current) this.#changed();
          else loadPictures(question);
        });
      question.ranking = { turn, done };
      done.catch(() => (question.ranking = null));
    }
    await question.ranking.done;
  }

  async #fetch() {
    for (const [question, isWritten] of this.#answered) if (isWritten) this.#answered.delete(question);
    const handled = [...this.#answered.keys(), ...this.skipped];
    const [skipped, answered] = [this.skipped.length, this.#answered.size];
    const { questions, waiting } = await ask(`queue/${this.#name}`, handled.flatMap(({ frames }) => idsOf(frames)));
    const kept = this.list.slice(0, PREPARED);
    const fresh = new Map(questions.flatMap(({ frames }) => frames.map((frame) => [frame.id, frame])));
    for (const frame of kept.flatMap(({ frames }) => frames)) Object.assign(frame, fresh.get(frame.id));
    this.list = [...kept, ...without(questions, [...kept, ...this.#answered.keys(), ...this.skipped])];
    this.waiting = Math.max(waiting + skipped - (this.#answered.size - answered), this.list.length);
    this.#prepare();
  }

  #moved(gained) {
    this.waiting += gained;
    this.#prepare();
    if (this.list.length < REFILL_BELOW && this.waiting > this.list.length + this.skipped.length) {
      this.refill().catch((error) => failure(error.message));
    }
  }

  #prepare() {
    if (!this.#open) return;
    showCounts({ [this.#name]: this.waiting });
    this.#changed();
    this.list.slice(0, PREPARED).forEach(loadPictures);
    this.rankAhead();
  }

  async rankAhead() {
    if (this.#ranking) return;
    this.#ranking = true;
    try {
      // In a run of quick decisions, writing them comes first.
      for (let turn = -1; this.#open; ) {
        if (turn !== writer.turn) [turn] = [writer.turn, await written()];
        else {
          const stale = this.list.slice(0, RANKED_AHEAD).find((question) => question.rankedAt !== turn);
          if (!stale) break;
          await this.rank(stale);
        }
      }
    } catch (error) {
      failure(`Candidates may be out of date. ${error.message}`);
    }
    this.#ranking = false;
  }
}

function without(questions, others) {
  const taken = new Set(others.flatMap(({ frames }) => idsOf(frames)));
  return questions.filter(({ frames }) => !frames.some(({ id }) => taken.has(id)));
}

function loadPictures({ frames, candidates }) {
  const shown = [candidates[0]?.frame, ...idsOf(frames.slice(0, 6)), ...candidates.map((one) => one.references[0].id)];
  shown.filter(Boolean).map(pictureUrl).forEach(load);
}
