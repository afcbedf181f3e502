"""The simulated survey as a project on the `fast` profile, with true boxes and every encounter reviewed."""

import copy
import csv

from tests.surveys import listing, rows
from wildprint import Project
from wildprint.pipeline.simulate.frames import Visitor, trap_frame, write_jpeg
from wildprint.pipeline.simulate.survey import STRANGER, TIMEZONE, simulate_survey


class FieldSurvey:
    """Asha, Bheem, Chandni and Farah (the stranger) have two encounters each, Durga has one and Eka none."""

    def __init__(self, folder):
        self.truth = truth = simulate_survey(folder)
        self.project = project = Project.init(
            folder / "project", profile="fast", species="Panthera tigris", timezone=TIMEZONE
        )
        known = [
            {"path": path, "individual": path.parent.parent.name, "side": path.parent.name}
            for path in sorted(truth.known.glob("*/*/1.jpg"))
        ]
        project.enroll(listing(folder / "known.csv", known), cropped=True)
        project.deployments(truth.deployments)
        boxed = [{"path": one.path, "side": one.side, **one.box._asdict()} for one in truth.sightings]
        project.run(listing(folder / "boxed.csv", boxed))
        for name in sorted({one.individual for one in truth.sightings}):
            if name == STRANGER:
                project.decide("new", *self.sightings_of(name), name="Farah", by="reviewer")
            else:
                project.decide("confirm", name, *self.sightings_of(name), by="reviewer")

    def with_project(self, project):
        other = copy.copy(self)
        other.project = project
        return other

    def sightings_of(self, name, station=None):
        paths = [
            str(one.path) for one in self.truth.sightings if one.individual == name and station in (None, one.station)
        ]
        query = "SELECT sighting_id FROM stored.sightings WHERE path IN (SELECT unnest(?))"
        return [key for (key,) in rows(self.project, query, paths)]

    def unname_stranger(self):
        ((decision,),) = rows(self.project, "SELECT decision_id FROM decisions WHERE action = 'new'")
        self.project.decide("undo", decision)
        likely = "FROM sightings WHERE probability >= 0.5 AND status <> 'confirmed'"
        for name, keys in rows(self.project, f"SELECT candidate, list(sighting_id) {likely} GROUP BY 1"):
            self.project.decide("reject", name, *keys)

    def redeploy(self, change):
        """Sets the deployments to what `change` makes of the true rows."""
        self.project.deployments(listing(self.project.path.parent / "moved.csv", change(table(self.truth.deployments))))


def add_pair(project, folder, *animals):
    """Runs one frame that shows two animals, and returns their sightings from the left."""
    picture, boxes = trap_frame(9, 1, [Visitor(animals[0], "left", 0.26), Visitor(animals[1], "left", 0.74)])
    write_jpeg(folder / "pair.jpg", picture)
    project.run(listing(folder / "pair.csv", [{"path": "pair.jpg", "side": "left", **box._asdict()} for box in boxes]))
    return [
        key
        for (key,) in rows(project, "SELECT sighting_id FROM stored.sightings WHERE path LIKE '%pair.jpg' ORDER BY x")
    ]


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def left_out(report):
    return {row["what"]: row["count"] for row in report.to_pylist() if row["outcome"] == "left out"}
