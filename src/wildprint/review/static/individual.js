// One animal: its flanks, when and where it was seen, and every correction to it.

import { ask } from "./api.js";
import { askBox } from "./box_dialog.js";
import { placesChart, timelineChart } from "./charts.js";
import { askIndividual, askNewName, askSide, askText } from "./dialogs.js";
import { button, el, heading, individualAddress, tag } from "./dom.js";
import { idsOf } from "./questions.js";
import { Selection } from "./sheet.js";
import { counted, day, joined, sideOf, when } from "./words.js";
import { decide } from "./writer.js";

const ENCOUNTERS_AT_ONCE = 60;

export async function individualPage(name, { change }) {
  const { references, encounters, places } = await ask(`individual?${new URLSearchParams({ name })}`);
  const selection = new Selection((frames) => corrections(name, frames, change));
  const frames = new Map(encounters.flatMap(({ frames }) => frames.map((frame) => [frame.id, frame])));
  const dated = encounters.filter(({ time }) => time);

  const become = async (label, action, other) => {
    const goTo = (whom) => () => location.replace(individualAddress(whom));
    if (await decide(label, (send) => send(action, [name, other]), goTo(name))) goTo(other)();
  };
  const rename = async () => {
    const given = (await askText("Rename", { value: name }))?.normalize();
    if (given && given !== name) await become(`Renamed ${name} to ${given}`, "rename", given);
  };
  const merge = async () => {
    const into = await askIndividual(`Merge ${name} into`, name);
    if (into) await become(`Merged ${name} into ${into}`, "merge", into);
  };
  const link = async () => {
    const other = await askIndividual(`Which is another flank, or the trail, of ${name}?`, name);
    if (other) await change(`Linked ${other} to ${name}`, "link", [other, name]);
  };

  references.sort((a, b) => (a.kind + a.side).localeCompare(b.kind + b.side));
  const flanks = [...Map.groupBy(references, sideOf)].map(([side, held]) =>
    el(
      "section.card.flank",
      el("h2", side, el("span.muted", counted(held.length, "reference"))),
      el("div.sheet.large", held.slice(0, 12).map((one) => selection.tile({ ...one, ...frames.get(one.id) }))),
    ),
  );
  const list = el("div.encounters");
  const more = button("Show more", () => {
    const from = list.children.length;
    list.append(...encounters.slice(from, from + ENCOUNTERS_AT_ONCE).map((one) => encounterCard(one, selection)));
    more.hidden = list.children.length === encounters.length;
  });
  more.click();
  const span = dated.length > 0 && `${day(dated.at(-1).time)} to ${day(dated[0].time)}`;
  return el(
    "div.page",
    heading(
      name,
      joined(counted(encounters.length, "encounter"), span, "select pictures to correct them"),
      button("Rename", rename),
      button("Merge into…", merge),
      button("Link a flank or trail…", link),
    ),
    el("div.columns", flanks),
    dated.length > 0 &&
      el(
        "div.columns",
        el("section.card", el("h2", "Timeline"), timelineChart(dated)),
        el("section.card", el("h2", "Places"), placesChart(dated, places)),
      ),
    el("h2", "Encounters"),
    list,
    more,
    selection.bar,
  );
}

const encounterCard = ({ station, time, status, frames }, selection) =>
  el(
    "section.card.encounter",
    el("h3", button(joined(time && station, when(time)), () => selection.toggle(frames), "quiet"), tag(status)),
    el("div.sheet", frames.map((frame) => selection.tile(frame))),
  );

function corrections(name, frames, change) {
  const [ids, [first]] = [idsOf(frames), frames];
  const confirmed = frames.every(({ status }) => status === "confirmed");
  const asking = (question, act) => async () => {
    const answer = await question();
    if (answer) await act(answer);
  };
  return [
    !confirmed && ["Confirm", () => change(`Confirmed as ${name}`, "confirm", [name, ...ids]), "primary"],
    ["Not this animal", () => change(`Not ${name}`, "reject", [name, ...ids])],
    ["Split off…", asking(askNewName, (given) => change("New individual", confirmed ? "split" : "new", ids, given.name))],
    [
      "Move to…",
      asking(() => askIndividual("Move to", name), (to) => change(`Confirmed as ${to}`, "confirm", [to, ...ids])),
    ],
    ["Side…", asking(() => askSide(first.kind), (side) => change(`Side set to ${side}`, "side", [side, ...ids]))],
    frames.length === 1 &&
      first.kind === "coat" && [
        "Box…",
        asking(() => askBox(first.id), (box) => change("Box changed", "box", [first.id, ...box])),
      ],
    ["Not an animal", () => change("Set aside: not an animal", "not-animal", ids)],
    ["Other species", () => change("Set aside: other species", "other-species", ids)],
  ];
}
