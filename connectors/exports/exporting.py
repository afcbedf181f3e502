"""Writes an export aside, and moves it into place once it is whole."""

import tempfile
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from wildprint.connectors.exports import camtrap_dp, camtrapr, plain_csv, secr, wildbook
from wildprint.connectors.exports.draft import Draft
from wildprint.connectors.exports.options import Options
from wildprint.connectors.store.store import Store
from wildprint.schemas.errors import WildprintError

_WRITERS = {
    "camtrap-dp": camtrap_dp.write,
    "secr": secr.write,
    "camtrapr": camtrapr.write,
    "wildbook": wildbook.write,
    "csv": plain_csv.write,
}
_MAIN_TABLES = {"camtrapr": camtrapr.RECORDS, "csv": plain_csv.SIGHTINGS}


def export(store: Store, format: str, out: Path, options: Options) -> pa.Table:
    """Returns what was written and left out, as rows of outcome, count and what."""
    format = format.strip().lower().replace("_", "-")
    options.check(format)
    out = out.expanduser().resolve()
    main = _MAIN_TABLES.get(format) if out.suffix.lower() == ".csv" else None
    if out.exists() and (main or not out.is_dir() or any(out.iterdir())):
        raise _taken(out)
    if out.is_relative_to(store.folder):
        raise WildprintError(f"{store.folder} is the project's store; export to another folder")

    out.parent.mkdir(parents=True, exist_ok=True)
    beside = out if out.exists() else out.parent
    with store.connect() as connection, tempfile.TemporaryDirectory(prefix=".export-", dir=beside) as scratch:
        draft = Draft(connection, store.settings, options, Path(scratch), store.root.name)
        if main:
            draft.final_name = lambda name: out.name if name == main else f"{out.stem}-{name}"
        _WRITERS[format](draft)
        draft.write_readme(format)
        folder = out.parent if main else out
        moves = {file: folder / draft.final_name(file.name) for file in draft.folder.iterdir()}
        for target in filter(Path.exists, moves.values()):
            raise _taken(target)
        folder.mkdir(exist_ok=True)
        for file, target in moves.items():
            file.rename(target)
    schema = pa.schema({"outcome": pa.string(), "count": pa.int64(), "what": pa.string()})
    return pa.Table.from_pylist(list(map(asdict, draft.report)), schema)


def _taken(path: Path) -> WildprintError:
    return WildprintError(f"{path} exists, and an export replaces nothing; name a new file or an empty folder")
