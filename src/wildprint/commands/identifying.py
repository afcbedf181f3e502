"""The commands that take pictures in."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wildprint.commands.common import (
    FAILED,
    RETRY_LATER,
    Cropped,
    Detections,
    ProjectFolder,
    beam_options,
    counted,
    say,
)
from wildprint.project import Project

REJECTS_SHOWN = 5

# Files that were listed and then failed to read. Time alone may mend these, unlike the other rejects.
_READ_FAILED = """
FROM stored.files
WHERE run_id = ? AND size > 0 AND reason LIKE 'cannot be read%' AND reason NOT LIKE '%Permission denied' LIMIT 1
"""


def enroll(
    project: ProjectFolder,
    source: Annotated[str, typer.Argument(help="A folder with a sub-folder for each individual, or a CSV listing.")],
    cropped: Cropped = False,
    detections: Detections = None,
) -> None:
    """Add known animals to the catalog."""
    opened = Project(project)
    counts = opened.enroll(source, cropped=cropped, detections=detections).to_pylist()[0]
    _list_rejects(opened, counts)
    say(
        f"Enrolled {counted(counts['enrolled'], 'sighting')} from {_files(counts)}, {counts['rejected']:,} rejected. "
        f"The catalog has {counted(counts['individuals'], 'individual')}."
    )
    if counts["rejected"] == counts["listed"]:
        raise typer.Exit(FAILED)


def run(
    context: typer.Context,
    project: ProjectFolder,
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Folders, files, CSV listings, datapackage.json or s3:// prefixes."),
    ],
    cropped: Cropped = False,
    detections: Detections = None,
) -> None:
    """Identify the animals in new files. Beam's options go after `--`."""
    opened = Project(project)
    summary = opened.run(*sources, cropped=cropped, detections=detections, beam_options=beam_options(context))
    counts = summary.to_pylist()[0]
    report_run(opened, counts)
    if counts["to_retry"] and len(opened.sql(_READ_FAILED, [counts["run_id"]])):
        raise typer.Exit(RETRY_LATER)


def report_run(project: Project, counts: dict[str, Any]) -> None:
    if not counts["files"]:
        say(f"Nothing new among {counted(counts['listed'], 'file')}.")
        return
    _list_rejects(project, counts)
    say(
        f"{_files(counts)}: {counts['matched']:,} matched, {counts['review']:,} need review, "
        f"{counts['new']:,} look new, {counts['set_aside']:,} set aside, {counts['empty']:,} empty, "
        f"{counts['rejected']:,} rejected."
    )
    if counts["proposals"]:
        say(f"They fall into {counted(counts['proposals'], 'proposed individual')}, to accept in `wildprint review`.")
    elif (counts["new"] or counts["review"]) and not counts["individuals"]:
        say("The catalog is empty. In `wildprint review`, pick your species and name its individuals.")
    if counts["waiting"]:
        say(
            f"{counted(counts['waiting'], 'frame')} showed no animal yet, and will be looked at again "
            "when more frames of the same camera arrive."
        )


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put it.")] = Path("wildprint-demo"),
) -> None:
    """Simulate a small survey, run it, and show the ranking."""
    from wildprint.demo import show_demo

    show_demo(folder)


def _files(counts: dict[str, Any]) -> str:
    known = counts["listed"] - counts["files"]
    notes = [
        counts["corrected"] and f"{counts['corrected']:,} stored before, and now brought up to date",
        known and f"{known:,} more were known",
    ]
    return counted(counts["files"], "file") + (f" ({'; '.join(filter(None, notes))})" if any(notes) else "")


def _list_rejects(project: Project, counts: dict[str, Any]) -> None:
    if counts["rejected"]:
        query = f"SELECT path, reason FROM rejects WHERE run_id = ? ORDER BY path LIMIT {REJECTS_SHOWN}"
        for reject in project.sql(query, [counts["run_id"]]).to_pylist():
            say(f"Rejected {reject['path']}: {reject['reason']}")
    if counts["rejected"] > REJECTS_SHOWN:
        say(f"The view `rejects` has {counts['rejected'] - REJECTS_SHOWN:,} more.")
