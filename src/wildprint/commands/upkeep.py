"""The commands that look after stored results."""

from typing import Annotated

import typer

from wildprint.commands.common import FAILED, ProjectFolder, counted, printable, say
from wildprint.project import Project


def verify(
    project: ProjectFolder,
    restore: Annotated[
        bool, typer.Option("--restore", help="Go back to the last commit whose files are sound.")
    ] = False,
) -> None:
    """Check every stored file against the commit log."""
    faults = Project(project).verify(restore=restore).to_pylist()
    for fault in faults:
        print(printable(f"{fault['file']}: {fault['problem']}"))
    if faults:
        say(
            f"{counted(len(faults), 'file')} at fault. Bring them back from a backup; or, if this is a copy made "
            "during a run, `wildprint verify --restore` goes back to its last whole commit."
        )
        raise typer.Exit(FAILED)
    say("The store is sound.")


def reprocess(project: ProjectFolder) -> None:
    """Bring stored results up to the present catalog, models and settings."""
    counts = Project(project).reprocess().to_pylist()[0]
    say(
        f"Extracted {counted(counts['extracted'], 'sighting')} again and ranked {counts['ranked']:,}. "
        f"Proposed individuals: {counts['proposals']:,}."
    )
