// The decisions that can be made of the encounter in view.

import { ask } from "./api.js";
import { askBox } from "./box_dialog.js";
import { askIndividual, askNewName, askSide } from "./dialogs.js";
import { toast } from "./notices.js";
import { idsOf } from "./questions.js";
import { decide, writer } from "./writer.js";

const WORTH_A_LOOK = 0.2; // the probability from which a candidate that nobody has seen yet holds up a new name

export function answersFor(questions, comparison) {
  const kept = () => idsOf(comparison.question.frames).filter((id) => !comparison.leftOut.has(id));

  function settle(label, work) {
    const question = comparison.question;
    questions.answer(decide(label, work, () => questions.putBack(question)));
  }

  /** Frames that are left out would take their encounter's name, so they are rejected and get asked about again. */
  function identify(label, naming) {
    const [ids, leftOut] = [kept(), [...comparison.leftOut]];
    settle(label, async (send) => {
      const individual = await naming(send, ids);
      if (leftOut.length) await send("reject", [individual, ...leftOut]);
    });
  }

  /** For decisions that leave the question open. */
  function amend(label, action, list) {
    const question = comparison.question;
    const saving = decide(label, (send) => send(action, list), () => questions.putBack(question));
    questions.rankAhead();
    return saving;
  }

  async function create(name) {
    const { question } = comparison;
    const first = question.candidates[0]?.individual;
    if (question.rankedAt !== writer.turn) toast("Checking it against the latest decisions…");
    await questions.rank(question);
    const best = question.candidates[0];
    if (question !== comparison.question) return;
    if (best && best.individual !== first && !best.rejected && best.probability >= WORTH_A_LOOK) {
      comparison.choose(best);
      return toast(`It may be ${best.individual}. Press N again if it is new.`);
    }
    identify("New individual", async (send, ids) => (await send("new", ids, name)).individual);
  }

  const withCandidate = (act) => () =>
    comparison.candidate ? act(comparison.candidate.individual) : toast("There is no candidate. F finds one by name.");

  const setAside = (label, action) => () => {
    const ids = kept();
    settle(label, (send) => send(action, ids));
  };

  return {
    confirm: withCandidate((name) =>
      identify(`Confirmed as ${name}`, (send, ids) => send("confirm", [name, ...ids]).then(() => name)),
    ),
    reject: withCandidate((name) => {
      amend(`Not ${name}`, "reject", [name, ...kept()]);
      comparison.passOver();
    }),
    create: () => create(null),
    async name() {
      const given = await askNewName();
      if (given) await create(given.name);
    },
    notAnimal: setAside("Set aside: not an animal", "not-animal"),
    otherSpecies: setAside("Set aside: other species", "other-species"),
    async find() {
      const name = await askIndividual("Compare with an individual");
      if (name) comparison.add(name, (await ask(`individual?${new URLSearchParams({ name })}`)).references);
    },
    async side() {
      const { frame, question } = comparison;
      const side = await askSide(frame.kind);
      if (!side) return;
      const frames = question.frames.filter((one) => one.camera === frame.camera && one.side === frame.side);
      const chosen = frames.filter((one) => one === frame || !comparison.leftOut.has(one.id));
      if (await amend(`Side set to ${side}`, "side", [side, ...idsOf(chosen)])) await questions.refill();
    },
    async box() {
      const { frame } = comparison;
      if (frame.kind === "print") return toast("A print has outlines, not a box.");
      const box = await askBox(frame.id);
      if (box && (await amend("Box changed", "box", [frame.id, ...box]))) await questions.refill();
    },
  };
}
