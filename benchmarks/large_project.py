"""A project of any size, with made-up rows: real crops and references, but rankings drawn at random."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa

from wildprint import Project
from wildprint.connectors.pictures import encode_crop
from wildprint.connectors.store.store import Store
from wildprint.pipeline.locate.appraise import PlainAppraiser
from wildprint.pipeline.simulate.coats import photograph
from wildprint.schemas.keys import key_of
from wildprint.schemas.tables import CANDIDATE, TABLES

START = datetime(2026, 1, 1)
FRAMES_PER_VISIT = 5
PICTURES = 40


def large_project(
    folder: Path, sightings: int, commits: int, cameras: int = 50, individuals: int = 500, crop_side: int | None = 96
) -> Project:
    """One sighting a frame, five frames a visit, over a year. With no `crop_side`, only references have crops."""
    project = Project.init(folder, profile="fast", timezone="Asia/Kolkata", species="Panthera tigris")
    maker = Maker(Store(folder), cameras, individuals)
    maker.enrol()
    pictures = crop_side and [encode_crop(photograph(animal, 1, size=crop_side)) for animal in range(PICTURES)]
    for numbers in np.array_split(np.arange(sightings), commits):
        maker.add(numbers, sightings, pictures or None)
    return project


def _table(name: str, length: int, **columns: object) -> pa.Table:
    """Columns that are not given are null, and single values are repeated."""
    fields = list(TABLES[name])[:-1]
    values = [columns.get(field.name) for field in fields]
    arrays = [
        pa.array(value, field.type)
        if isinstance(value, list | np.ndarray | pa.Array)
        else pa.repeat(pa.scalar(value, field.type), length)
        for field, value in zip(fields, values, strict=True)
    ]
    return pa.table(arrays, pa.schema(fields))


class Maker:
    def __init__(self, store: Store, cameras: int, individuals: int) -> None:
        self.store, self.random = store, np.random.default_rng(0)
        self.cameras = pa.array([key_of("camera", number) for number in range(cameras)])
        self.references = pa.array([key_of("reference", number) for number in range(individuals)])

    def enrol(self) -> None:
        ids, serials = self.references.to_pylist(), [f"SIM{number:04}" for number in range(len(self.cameras))]
        names = [f"T{number:04}" for number in range(len(ids))]
        stays = [
            {"camera": serial, "station": f"S{number:03}", "latitude": 26 + number % 10 / 50}
            | {"longitude": 76 + number // 10 / 50, "started_at": START, "ended_at": START + timedelta(366)}
            for number, serial in enumerate(serials)
        ]
        origin = {"path": [f"/known/{name}.jpg" for name in names], "camera_key": key_of("known")}
        images = [encode_crop(photograph(animal % PICTURES, animal)) for animal in range(len(ids))]
        with self.store.transaction() as transaction:
            transaction.replace("deployments", stays)
            cameras = _table("cameras", len(serials), camera_key=self.cameras, serial=serials, folder="/cards")
            transaction.append("cameras", cameras)
            transaction.append("cameras", [{"camera_key": key_of("known"), "folder": "/known"}])
            self._append(transaction, ids, origin, {}, images)
            made = {"action": "enroll", "made_by": "simulation", "made_at": datetime.now(UTC), "effect": "identity"}
            transaction.append("decisions", _table("decisions", len(ids), sighting_id=ids, animal=names, **made))

    def add(self, numbers: np.ndarray, total: int, pictures: list[bytes] | None) -> None:
        count, visits = len(numbers), numbers // FRAMES_PER_VISIT
        seconds = visits * (365 * 86_400 * FRAMES_PER_VISIT // total) + numbers % FRAMES_PER_VISIT
        origin = {
            "path": [f"/cards/{number // 10_000:03}/IMG_{number % 10_000:04}.JPG" for number in numbers],
            "camera_key": self.cameras.take(visits * 7919 % 10_007 % len(self.cameras)),
            "camera_time": np.datetime64(START, "us") + seconds.astype("timedelta64[s]"),
        }
        animals = visits * 104_729 % 100_003 % len(self.references)
        kept = min(20, len(self.references))
        listed = (animals[:, None] + np.arange(kept)) % len(self.references)
        best = np.choose(visits % 10 // 7 + (visits % 10 == 9), [0.995, 0.6, 0.005]) - self.random.random(count) / 300
        chances = np.where(np.arange(kept), np.minimum(best, 1 - best)[:, None] / 2.0 ** np.arange(kept), best[:, None])
        columns = [self.references.take(listed.ravel()), np.log(chances).ravel().astype("f4"), chances.ravel()]
        candidates = pa.StructArray.from_arrays(columns, fields=list(CANDIDATE))
        ranking = {
            "call": np.select([best > 0.9, best > 0.1], ["matched", "review"], "new"),
            "reference_id": self.references.take(animals),
            "probability": best,
            "candidates": pa.ListArray.from_arrays(np.arange(count + 1, dtype=np.int32) * kept, candidates),
            "catalog_commit": 1,
        }
        images = pictures and [pictures[animal % PICTURES] for animal in animals]
        with self.store.transaction() as transaction:
            self._append(transaction, [key_of(int(number)) for number in numbers], origin, ranking, images or None)

    def _append(self, transaction, ids: list[str], origin: dict, ranking: dict, images: list[bytes] | None) -> None:
        count, shared = len(ids), {"media_id": ids, "size": 500_000, "run_id": "simulated", **origin}
        animal = {"x": 0.2, "y": 0.3, "w": 0.5, "h": 0.5, "width": 1000, "height": 700, "detail": 0.8}
        animal |= {
            "kind": "coat",
            "side": "left",
            "seconds": 0.0,
            "other_species": False,
            "poor_trace": False,
            "accompanied": False,
        }
        transaction.append("files", _table("files", count, modified_ns=0, settled=True, **shared))
        transaction.append(
            "media", _table("media", count, kind="photo", width=2048, height=1536, waiting=False, **shared)
        )
        transaction.append("sightings", _table("sightings", count, sighting_id=ids, **shared, **animal, **ranking))
        if images:
            transaction.append(
                "crops", _table("crops", count, sighting_id=ids, image=images, version=PlainAppraiser.version)
            )
