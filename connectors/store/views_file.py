"""wildprint.duckdb: views over the Parquet files of one commit. It is only a cache, and only ever replaced whole."""

import glob
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from string import Template
from typing import NamedTuple

import duckdb

from wildprint.connectors.store.log import Snapshot, sync
from wildprint.schemas import trails
from wildprint.schemas.keys import key_of
from wildprint.schemas.settings import Settings

VIEWS_FILE = "wildprint.duckdb"

# The scripts that keep small results as tables, and the stored tables that they read.
CACHING_SCRIPTS = {"10_decisions.sql": ("decisions",), "15_clocks.sql": ("cameras", "deployments")}

USES_OF_A_DATABASE = 256  # DuckDB keeps a few kilobytes of each attached file until the database is closed

_uses = count(1)
_spare_databases: deque[duckdb.DuckDBPyConnection] = deque(maxlen=2)


class Stamp(NamedTuple):
    """What a views file was made from."""

    definitions: str
    context: str
    cached: list[str]  # what each caching script read
    number: int


@cache
def _scripts() -> dict[str, str]:
    files = sorted((Path(trails.__file__).parent / "sql").glob("*.sql"))
    return {file.name: Template(file.read_text(encoding="utf-8")).substitute(vars(trails)) for file in files}


def stamp_for(root: Path, settings: Settings, snapshot: Snapshot) -> Stamp:
    cached = [
        key_of(settings.timezone, [part.name for table in tables for part in snapshot.of(table)])
        for tables in CACHING_SCRIPTS.values()
    ]
    return Stamp(
        key_of(duckdb.__version__, _scripts()), f"{root} {settings.model_dump_json()}", cached, snapshot.number
    )


def literal(text: str | None) -> str:
    return "NULL::VARCHAR" if text is None else "'" + text.replace("'", "''") + "'"


def open_views(root: Path) -> tuple[duckdb.DuckDBPyConnection, Stamp | None]:
    """A read-only connection, with no stamp where the file is missing or unreadable."""
    # Attached to a database of its own, because connections to one path share one commit within a process.
    try:
        connection = _spare_databases.pop()
    except IndexError:
        connection = duckdb.connect(config={"enable_external_file_cache": False})
    try:
        connection.execute(f"ATTACH {literal(str(root / VIEWS_FILE))} AS project (READ_ONLY); USE project")
        return connection, Stamp(*connection.execute("SELECT stored.stamp()").fetchall()[0][0])
    except (duckdb.Error, TypeError):
        return connection, None


@contextmanager
def reused_afterwards(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Closes the project's files, and keeps the empty database: making one costs more than most queries."""
    try:
        yield
        connection.execute("USE memory; DETACH DATABASE IF EXISTS project; DETACH DATABASE IF EXISTS draft")
    except BaseException:
        connection.close()
        raise
    if next(_uses) % USES_OF_A_DATABASE:
        _spare_databases.append(connection)
    else:
        connection.close()
        _spare_databases.clear()


@contextmanager
def _as_os_error() -> Iterator[None]:
    """DuckDB reports a full disk as one of these, depending on which write meets it."""
    try:
        yield
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(f"cannot write {VIEWS_FILE}: {str(error).splitlines()[0]}") from None


def publish_views(root: Path, settings: Settings, snapshot: Snapshot) -> None:
    """Replace the views file. The caller holds the store's lock."""
    draft = root / "store" / "views.draft"
    for leftover in draft.parent.glob("views.draft*"):
        leftover.unlink()
    stamp = stamp_for(root, settings, snapshot)
    connection, present = open_views(root)
    with _as_os_error(), reused_afterwards(connection):
        # Views name their files through macros, so a commit need not bind them all again.
        if present is not None and present.definitions != stamp.definitions:
            present = None
        if present:
            shutil.copyfile(root / VIEWS_FILE, draft)
        connection.execute(f"ATTACH {literal(str(draft))} AS draft (BLOCK_SIZE 16384); USE draft; BEGIN")
        connection.execute(_macros(root, settings, snapshot, stamp))
        if present:
            for script, before, now in zip(CACHING_SCRIPTS, present.cached, stamp.cached, strict=True):
                if before != now:
                    connection.execute(_scripts()[script])
        else:
            for table in sorted({part.table for part in snapshot.parts.values()}):
                connection.execute(
                    f"CREATE VIEW stored.{table} AS FROM read_parquet(stored.{table}_parts(), hive_partitioning=false)"
                )
            connection.execute("\n".join(_scripts().values()))
        connection.execute("COMMIT; CHECKPOINT draft")
    sync(draft)
    draft.replace(root / VIEWS_FILE)


def _macros(root: Path, settings: Settings, snapshot: Snapshot, stamp: Stamp) -> str:
    folder = glob.escape(str(root / "store"))
    paths: dict[str, list[str]] = {}
    # DuckDB estimates a table's size from its first file, and joins the wrong way round if that one is small.
    for part in sorted(snapshot.parts.values(), key=lambda part: -part.rows):
        paths.setdefault(part.table, []).append(f"{folder}/{part.table}/{part.name}")
    macros = {
        "stamp": f"({literal(stamp.definitions)}, {literal(stamp.context)}, {stamp.cached}, {stamp.number})",
        "project_timezone": literal(settings.timezone),
        "project_species": literal(settings.species),
        "encounter_gap_s": str(settings.encounter_gap_s),
        "references_per_flank": str(settings.references_per_flank),
        **{f"{table}_parts": f"[{', '.join(map(literal, files))}]" for table, files in paths.items()},
    }
    return "CREATE SCHEMA IF NOT EXISTS stored;" + "".join(
        f"CREATE OR REPLACE MACRO stored.{name}() AS {body};" for name, body in macros.items()
    )
