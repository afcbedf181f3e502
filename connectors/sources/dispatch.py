"""Telling the kinds of source apart."""

from collections.abc import Iterator
from pathlib import Path

from wildprint.connectors.sources import s3
from wildprint.connectors.sources.access import look_up
from wildprint.connectors.sources.camtrap import list_package
from wildprint.connectors.sources.folders import list_folder
from wildprint.connectors.sources.listings import list_table
from wildprint.connectors.sources.names import absolute
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import MediaFile


def list_source(source: str, *, enrolling: bool = False) -> Iterator[MediaFile]:
    """A source's files, always in the same order. When enrolling, each sub-folder names an individual.

    A local source that is missing or malformed raises here, before the first file is asked for.
    """
    if s3.is_url(source):
        return s3.list_prefix(source, enrolling)
    if "://" in source and not source.startswith("file://"):
        raise WildprintError(f"cannot list {source}: a source is a folder, a file, a listing or an s3:// prefix")
    path = Path(absolute(source))
    found = look_up(str(path))
    if found.problem and found.problem != "not a file":
        raise WildprintError(f"{found.path}: {found.problem.replace('file not found', 'no such file or folder')}")
    if path.is_dir():
        return list_folder(str(path), enrolling)
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods"):
        raise WildprintError(f"{path} is a workbook; save it as 'CSV UTF-8' and name that file")
    if suffix == ".json":
        return iter(list_package(path))
    if suffix in (".csv", ".tsv", ".txt"):
        return iter(list_table(path))
    return iter([found])
