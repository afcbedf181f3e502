"""The commands that describe a survey."""

from pathlib import Path
from typing import Annotated

import typer

from wildprint.commands.common import ProjectFolder, counted, say, show
from wildprint.project import Project


def init(
    project: ProjectFolder,
    profile: Annotated[
        str | None, typer.Option(metavar="accurate|fast", help="accurate (the default) masks animals with a model.")
    ] = None,
    view: Annotated[str | None, typer.Option(metavar="side|top", help="top matches at any rotation.")] = None,
    species: Annotated[str | None, typer.Option(metavar="NAME", help="The species' scientific name.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="Of the cameras' clocks: Asia/Kolkata.")] = None,
    matcher: Annotated[str | None, typer.Option(metavar="patterns|stripecodes", help="How coats are compared.")] = None,
    name_pattern: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Where file names hold the time: %Y%m%d_%H%M%S.")
    ] = None,
    model_folder: Annotated[
        str | None, typer.Option(metavar="DIR", help="A copy of facebook/dinov2-small, for working offline.")
    ] = None,
    detector: Annotated[str | None, typer.Option(metavar="FILE", help="A MegaDetector ONNX file.")] = None,
) -> None:
    """Make a project, or change its settings."""
    made = Project.init(
        project,
        profile=profile,
        view=view,
        species=species,
        timezone=timezone,
        matcher=matcher,
        name_pattern=name_pattern,
        model_folder=model_folder,
        detector=detector,
    )
    if (profile or view or matcher) and len(made.sql("FROM stored.sightings LIMIT 1")):
        say("Settings saved. `wildprint reprocess` brings the stored results up to them.")
    else:
        say(f"The project in {made.path} is ready.")


def deployments(
    project: ProjectFolder,
    table: Annotated[Path | None, typer.Argument(help="A CSV or datapackage.json that replaces them all.")] = None,
) -> None:
    """Show or set stations, dates, zones and clock offsets."""
    from wildprint.connectors.store.store import Store
    from wildprint.status import cameras_without_deployment

    opened = Project(project)
    show(opened.deployments(table))
    if unplaced := cameras_without_deployment(Store(opened.path)):
        say(f"{unplaced[0].upper()}{unplaced[1:]}")


def train_prints(
    project: ProjectFolder,
    outlines: Annotated[Path, typer.Argument(help="Marked outlines: a CSV, or LabelMe files.")],
) -> None:
    """Learn the footprint outline model."""
    model = Project(project).train_prints(outlines).to_pylist()[0]
    say(f"Learned the outline model from {counted(model['prints'], 'print')}.")
