"""wildprint.duckdb: views over the Parquet files of one commit. It holds no data, and is only ever replaced whole."""

import glob
import hashlib
import shutil
from functools import cache
from importlib import resources
from pathlib import Path
from string import Template
from typing import NamedTuple

import duckdb

from wildprint.connectors.store.log import Snapshot, sync
from wildprint.schemas import trails
from wildprint.schemas.settings import Settings

VIEWS_FILE = "wildprint.duckdb"


class Stamp(NamedTuple):
    """What a views file was made from."""

    definitions: str
    context: str
    number: int


@cache
def _definitions() -> str:
    files = sorted((resources.files("wildprint.schemas") / "sql").iterdir(), key=lambda file: file.name)
    text = "\n".join(file.read_text(encoding="utf-8") for file in files if file.name.endswith(".sql"))
    return Template(text).substitute(vars(trails))


def stamp_for(root: Path, settings: Settings, snapshot: Snapshot) -> Stamp:
    definitions = hashlib.sha256((duckdb.__version__ + _definitions()).encode()).hexdigest()
    return Stamp(definitions, f"{root} {settings.model_dump_json()}", snapshot.number)


def literal(text: str | None) -> str:
    return "NULL::VARCHAR" if text is None else "'" + text.replace("'", "''") + "'"


def open_views(root: Path) -> tuple[duckdb.DuckDBPyConnection, Stamp | None]:
    """A read-only connection, with no stamp where the file is missing or unreadable."""
    # Attached to a database of its own, because connections to one path share one commit within a process.
    connection = duckdb.connect()
    try:
        connection.execute(f"ATTACH {literal(str(root / VIEWS_FILE))} AS project (READ_ONLY); USE project")
        return connection, Stamp(*connection.execute("SELECT stored.stamp()").fetchall()[0][0])
    except duckdb.Error:
        return connection, None


def publish_views(root: Path, settings: Settings, snapshot: Snapshot) -> None:
    """Replace the views file. The caller holds the store's lock."""
    draft = root / "store" / "views.draft"
    for leftover in draft.parent.glob("views.draft*"):
        leftover.unlink()
    stamp = stamp_for(root, settings, snapshot)
    connection, present = open_views(root)
    with connection:
        # Views name their files through macros, so a commit need not bind them all again.
        reusable = present is not None and present.definitions == stamp.definitions
        if reusable:
            shutil.copyfile(root / VIEWS_FILE, draft)
        connection.execute(f"ATTACH {literal(str(draft))} AS draft (BLOCK_SIZE 16384); USE draft; BEGIN")
        connection.execute(_macros(root, settings, snapshot, stamp))
        if not reusable:
            for table in sorted({part.table for part in snapshot.parts.values()}):
                connection.execute(
                    f"CREATE VIEW stored.{table} AS FROM read_parquet(stored.{table}_parts(), hive_partitioning=false)"
                )
            connection.execute(_definitions())
        connection.execute("COMMIT; CHECKPOINT draft")
    sync(draft)
    draft.replace(root / VIEWS_FILE)


def _macros(root: Path, settings: Settings, snapshot: Snapshot, stamp: Stamp) -> str:
    folder = glob.escape(str(root / "store"))
    paths: dict[str, list[str]] = {}
    for part in snapshot.parts.values():
        paths.setdefault(part.table, []).append(f"{folder}/{part.table}/{part.name}")
    macros = {
        "stamp": f"({literal(stamp.definitions)}, {literal(stamp.context)}, {stamp.number})",
        "project_timezone": literal(settings.timezone),
        "project_species": literal(settings.species),
        "encounter_gap_s": str(settings.encounter_gap_s),
        "references_per_flank": str(settings.references_per_flank),
        **{f"{table}_parts": f"[{', '.join(map(literal, files))}]" for table, files in paths.items()},
    }
    return "CREATE SCHEMA IF NOT EXISTS stored;" + "".join(
        f"CREATE OR REPLACE MACRO stored.{name}() AS {body};" for name, body in macros.items()
    )
