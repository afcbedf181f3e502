"""Writes stored rows directly, so that each view's test is some facts, a query and the rows expected."""

from datetime import timedelta

from tests.surveys import NOON
from wildprint import Project
from wildprint.connectors.store.store import Store
from wildprint.schemas.keys import key_of


def seen(name, seconds=None, call="review", animal=None, probability=None, camera="cam", file=None, **columns):
    """One sighting, whose path is `name`. `animal` is its first candidate."""
    probability = probability or {"matched": 0.999, "review": 0.2, "new": 0.001}[call]
    return {
        "sighting_id": key_of(name),
        "media_id": key_of(file or name),
        "path": name,
        "camera_key": key_of(camera),
        "camera": camera,
        "camera_time": None if seconds is None else NOON + timedelta(seconds=seconds),
        "kind": "coat",
        "accompanied": file is not None,
        "poor_trace": False,
        "call": call,
        "reference_id": animal and key_of(animal),
        "probability": animal and probability,
        "candidates": [(key_of(animal), 1, probability)] if animal else [],
        "catalog_commit": 1,
        "run_id": "run",
        **columns,
    }


def project_with(folder, sightings, deployments=(), **settings):
    """It knows the individuals A and B."""
    project = Project.init(folder, profile="fast", **settings)
    known = [seen(name, camera="studio") for name in "AB"]
    cameras = {row["camera"] for row in (*known, *sightings)}
    with Store(folder).transaction() as transaction:
        transaction.append("sightings", [*known, *sightings])
        transaction.append("media", {row["media_id"]: row | {"kind": "photo"} for row in sightings}.values())
        transaction.append("cameras", [{"camera_key": key_of(name), "folder": f"/cards/{name}"} for name in cameras])
        transaction.append("deployments", deployments)
        transaction.append(
            "decisions",
            [{"action": "enroll", "effect": "identity", "sighting_id": key_of(name), "animal": name} for name in "AB"],
        )
    return project
