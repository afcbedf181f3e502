"""The command that writes results in other tools' formats."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from wildprint.commands.common import ProjectFolder, say
from wildprint.connectors.exports.options import FORMATS
from wildprint.project import Project

_DAY = ["%Y-%m-%d"]


def export(
    project: ProjectFolder,
    format: Annotated[str, typer.Argument(metavar="FORMAT", help=f"One of {', '.join(FORMATS)}.")],
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A new or empty folder; for csv and camtrapr, also a new .csv file.")
    ],
    include_matched: Annotated[
        bool, typer.Option("--include-matched", help="Also count matches that nobody has confirmed.")
    ] = False,
    allow_unreviewed: Annotated[
        bool, typer.Option("--allow-unreviewed", help="Let a capture history leave unreviewed encounters out.")
    ] = False,
    exact_coordinates: Annotated[
        bool, typer.Option("--exact-coordinates", help="Do not round the coordinates of a format for sharing.")
    ] = False,
    flank: Annotated[
        str | None, typer.Option(metavar="left|right", help="Count only the animals known by this flank.")
    ] = None,
    first_day: Annotated[datetime | None, typer.Option(formats=_DAY, help="Of a capture history.")] = None,
    last_day: Annotated[datetime | None, typer.Option(formats=_DAY, help="Of a capture history.")] = None,
    occasion_days: Annotated[int, typer.Option(help="The length of a secr occasion.")] = 1,
    occasion_start: Annotated[int, typer.Option(metavar="HOUR", help="When secr occasions start; 12 for nights.")] = 0,
    crs: Annotated[
        str | None, typer.Option(metavar="EPSG:CODE", help="The grid of the deployments' eastings and northings.")
    ] = None,
) -> None:
    """Write confirmed identities for Camtrap DP, secr, camtrapR, Wildbook or a spreadsheet."""
    from wildprint.connectors.exports.draft import Line

    report = Project(project).export(
        format,
        out,
        include_matched=include_matched,
        allow_unreviewed=allow_unreviewed,
        exact_coordinates=exact_coordinates,
        flank=flank and flank.lower(),
        first_day=first_day and first_day.date(),
        last_day=last_day and last_day.date(),
        occasion_days=occasion_days,
        occasion_start=occasion_start,
        crs=crs,
    )
    for line in report.to_pylist():
        say(str(Line(**line)))
