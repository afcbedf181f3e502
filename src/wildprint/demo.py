"""A simulated survey, run through the real pipeline. It needs no data, no model and no service."""

import shlex
import shutil
from pathlib import Path

from wildprint.commands.common import say, show
from wildprint.commands.identifying import report_run
from wildprint.pipeline.simulate import survey
from wildprint.pipeline.simulate.trails import simulate_trails
from wildprint.project import Project
from wildprint.schemas.errors import WildprintError

MARKER = ".wildprint-demo"

RANKING = """
SELECT strftime(local_start, '%d %b %H:%M') AS "when", kind, station, sightings, status,
    candidate AS best_candidate, round(probability, 3) AS probability
FROM encounters WHERE status <> 'confirmed' ORDER BY kind, local_start, station
"""
TO_TRY = "SELECT individual, encounters, last_seen FROM individuals ORDER BY encounters DESC"


def run_demo(folder: Path) -> Project:
    _clear(folder)
    say("Simulating a tiger survey: five known animals, one stranger, four cameras and two trails.")
    simulated = survey.simulate_survey(folder)
    project = Project.init(folder / "project", profile="fast", species="Panthera tigris", timezone=survey.TIMEZONE)
    project.deployments(simulated.deployments)
    project.enroll(simulated.known, cropped=True)
    trails = simulate_trails(folder / "prints", survey.KNOWN)
    project.train_prints(trails.outlines)
    project.enroll(trails.known)
    report_run(project, project.run(simulated.cards, trails.found).to_pylist()[0])
    return project


def show_demo(folder: Path) -> None:
    project = run_demo(folder)
    show(project.sql(RANKING))
    location = shlex.quote(str(folder / "project"))
    say(f'Try a query:\n  wildprint sql {location} "{TO_TRY}"')
    say(f"Or review the open encounters:\n  wildprint review {location}")


def _clear(folder: Path) -> None:
    """Only what an earlier demo made is ever replaced."""
    if (folder / MARKER).exists():
        shutil.rmtree(folder / "project", ignore_errors=True)
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WildprintError(f"{folder} is not empty; name a new folder for the demo")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
