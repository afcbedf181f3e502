"""Camtrap DP 1.0 packages (https://camtrap-dp.tdwg.org)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wildprint.connectors.sources.listings import find_listed, read_boxes
from wildprint.connectors.sources.names import individual_name
from wildprint.connectors.spellings import tidy_name
from wildprint.connectors.tables import Table, read_table
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import WHOLE_PICTURE, Box, Label, MediaFile

MAX_PACKAGE_BYTES = 16 * 2**20
_BOX = ("bboxX", "bboxY", "bboxWidth", "bboxHeight")
_PLACE = ("cameraID", "locationName", "locationID")


@dataclass
class _Resource:
    name: str
    path: str | list[str] | None = None


@dataclass
class _Package:
    resources: list[_Resource]


def resource_path(package: Path, name: str) -> Path | None:
    """Where one of the package's tables lies."""
    from wildprint.connectors.documents import read_json

    for resource in read_json(package, _Package, "a Camtrap DP datapackage.json", MAX_PACKAGE_BYTES).resources:
        if resource.name == name and isinstance(resource.path, str) and _is_inside(resource.path):
            return package.parent / resource.path
    return None


def _read_resource(package: Path, name: str, required: Sequence[str], optional: Sequence[str]) -> Table:
    path = resource_path(package, name)
    if path is None:
        raise WildprintError(f"{package} names no '{name}' table inside its own folder")
    return read_table(path, required, optional)


def _cameras_and_stations(deployments: Table) -> list[tuple[str, str]]:
    """Each deployment's camera and station; its own id stands in for either."""
    columns = [deployments.parsed(name, tidy_name) for name in ("deploymentID", *_PLACE)]
    for row, own_id in enumerate(columns[0]):
        if own_id is None:
            raise deployments.error(row, "the deploymentID is blank")
    return [
        (str(camera or own_id), str(name or place or own_id))
        for own_id, camera, name, place in zip(*columns, strict=True)
    ]


def list_package(package: Path) -> list[MediaFile]:
    """The package's local media, with what its observations say about each."""
    deployments = _read_resource(package, "deployments", ("deploymentID",), _PLACE)
    places = dict(zip(deployments.tidy("deploymentID"), _cameras_and_stations(deployments), strict=True))
    media = _read_resource(package, "media", ("mediaID", "deploymentID", "timestamp", "filePath"), ())
    labels, private = _read_observations(package)

    files = []
    columns = media.text("mediaID"), media.tidy("deploymentID"), media.times("timestamp"), media.text("filePath")
    for row, (media_id, deployment, when, written) in enumerate(zip(*columns, strict=True)):
        if written is None or "://" in written:
            continue
        if not _is_inside(written):
            raise media.error(row, f"filePath {written!r} leads out of the package")
        if deployment not in places:
            raise media.error(row, f"deploymentID {deployment!r} is not in {deployments.path.name}")
        camera, station = places[deployment]
        file = replace(find_listed(written, package.parent), camera=camera, station=station, captured_at=when)
        files.append(replace(file, labels=tuple(labels[media_id]), private_boxes=tuple(private[media_id])))
    if not files:
        raise WildprintError(f"{package} has no local media; download them and put their paths in filePath")
    return files


def _is_inside(written: str) -> bool:
    parts = written.replace("\\", "/").split("/")
    return parts[0] != "" and ":" not in parts[0] and ".." not in parts and "\0" not in written


def _read_observations(package: Path) -> tuple[dict[str | None, list[Label]], dict[str | None, list[Box]]]:
    """By mediaID: animals that have a box or a name, and people and vehicles."""
    labels: dict[str | None, list[Label]] = defaultdict(list)
    private: dict[str | None, list[Box]] = defaultdict(list)
    path = resource_path(package, "observations")
    if path is None or not path.exists():
        return labels, private
    names = ("mediaID", "observationType", "individualID", "scientificName")
    table = read_table(path, (), (*names, *_BOX))
    columns = [table.parsed(name, str) for name in names]
    for box, (media_id, seen, individual, species) in zip(
        read_boxes(table, _BOX), zip(*columns, strict=True), strict=True
    ):
        if media_id and seen in ("human", "vehicle"):
            private[media_id].append(box or WHOLE_PICTURE)
        elif media_id and seen == "animal" and (box or individual):
            labels[media_id].append(Label(box, individual_name(individual), species=species))
    return labels, private
