"""Decisions without a browser."""

from typing import Annotated, Any

import typer

from wildprint.commands.common import ProjectFolder, counted, printable, say
from wildprint.project import Project


def decide(
    project: ProjectFolder,
    action: Annotated[str, typer.Argument(help="One of those above.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="...", help="The action's own.")] = None,
    name: Annotated[str | None, typer.Option(help="For a new individual; ID-001 and so on by default.")] = None,
    by: Annotated[str | None, typer.Option(help="Who decides; your user name by default.")] = None,
) -> None:
    """Confirm, reject, name, merge or undo.

    An ID is a sighting's, an encounter's or a proposal's.

    \b
    confirm INDIVIDUAL ID...    these are that animal
    reject INDIVIDUAL ID...     these are not
    new ID...                   these are an animal that is not in the catalog
    rename INDIVIDUAL NEW_NAME
    merge INDIVIDUAL INTO       two individuals are one
    split ID...                 these confirmed sightings are another animal
    link OTHER INDIVIDUAL       an individual or ID is its other flank, or its trail
    side SIDE ID...             left, right, unknown, or a foot such as left-hind
    box ID X Y W H              the animal's true box, from 0 to 1
    pick ID...                  these show the survey's species
    other-species ID...         set these aside
    not-animal ID...            set these aside
    restore ID...               take these back from those set aside
    undo [DECISION_ID]          the last decision by default
    """
    opened = Project(project)
    made = opened.decide(action, *arguments or (), name=name, by=by).to_pylist()[0]
    print(_described(made))
    if made["action"] == "undo":
        undone = opened.sql("FROM decisions WHERE decision_id = ?", [int(made["value"])]).to_pylist()[0]
        say(f"Taken back: {_described(undone)}")
    if made["action"] in ("new", "split", "pick"):
        say("`wildprint reprocess` takes this into account for the other sightings.")
    if made["action"] != "undo":
        say(f"To take it back: wildprint decide {project} undo {made['decision_id']}")


def _described(decision: dict[str, Any]) -> str:
    sightings = decision["sighting_ids"] and counted(len(decision["sighting_ids"]), "sighting")
    details = ", ".join(filter(None, (decision["individual"], decision["value"], sightings)))
    return printable(f"Decision {decision['decision_id']}: {decision['action']} ({details})")
