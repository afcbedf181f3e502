"""An export in the making: one commit's encounters, the files so far, and an account of what is left out."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb

from wildprint.connectors.exports.options import Options
from wildprint.connectors.spreadsheets import as_text, write_csv
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.settings import Settings

_SEEN = """
CREATE TEMP TABLE seen AS
SELECT s.*, deployment_id, outside_deployment
FROM sightings s JOIN media USING (media_id) WHERE status <> 'set_aside'
"""

# `individual` is null where this export does not count the identity. A camera with no station stands in for one.
_KEPT = """
CREATE TEMP TABLE kept AS
SELECT
    e.* REPLACE (if(status = 'confirmed' OR $include_matched, individual, NULL) AS individual),
    s.* EXCLUDE (encounter_id)
FROM encounters e JOIN (
    SELECT
        encounter_id,
        min(species) AS species,
        arg_min(path, (coalesce(local_time, '-infinity'), path)) AS path,
        bool_or(deployment_id IS NOT NULL OR station <> camera) AS at_a_station,
        bool_and(outside_deployment) AS outside_deployment
    FROM seen GROUP BY 1
) s USING (encounter_id)
"""

# ISO 8601, with the offset that makes the local time that instant.
_ISO = """
CREATE TEMP MACRO iso_offset(minutes) AS
format('{}{:02d}:{:02d}', if(minutes < 0, '-', '+'), abs(minutes) // 60, abs(minutes) % 60);
CREATE TEMP MACRO iso(local, instant) AS
strftime(local, '%Y-%m-%dT%H:%M:%S') || coalesce(iso_offset(round((epoch(local) - epoch(instant)) / 60)::INTEGER), '')
"""


@dataclass(frozen=True)
class Line:
    outcome: str  # written, left out or note
    count: int | None
    what: str

    def __str__(self) -> str:
        if self.count is None:
            return self.what
        return f"{self.outcome.capitalize()}: {self.what}: {self.count:,}"


class Draft:
    """Writers query the tables `kept` (encounters) and `seen` (sightings), and drop from `kept` what does not fit."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, settings: Settings, options: Options, folder: Path, title: str
    ) -> None:
        self.connection, self.settings, self.options = connection, settings, options
        self.folder, self.title = folder, title
        self.final_name: Callable[[str], str] = str
        self.report: list[Line] = []
        self.reading = ""  # how to load the files
        connection.execute(_ISO)
        connection.execute(_SEEN)
        connection.execute(_KEPT, {"include_matched": options.include_matched})
        stored = self.count("stored.sightings")
        self.left_out(stored - self.count("seen"), "sightings set aside (other species, no animal, or too poor)")

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.connection.execute(query, parameters).fetchall()

    def count(self, source: str) -> int:
        return int(self.rows(f"SELECT count(*) FROM {source}")[0][0])

    def wrote(self, count: int, what: str) -> None:
        self.report.append(Line("written", count, what))

    def left_out(self, count: int, what: str) -> None:
        if count:
            self.report.append(Line("left out", count, what))

    def note(self, text: str) -> None:
        self.report.append(Line("note", None, text))

    def drop(self, what: str, condition: str, *parameters: object, table: str = "kept") -> None:
        self.left_out(self.rows(f"DELETE FROM {table} WHERE {condition}", *parameters)[0][0], what)

    def drop_unplaced(self) -> None:
        self.drop("encounters with no date", "local_start IS NULL")
        self.drop("encounters with no station", "NOT at_a_station")
        self.drop("encounters dated outside their deployment", "outside_deployment")

    def drop_unnamed(self) -> None:
        self.drop("matched encounters that nobody has confirmed", "individual IS NULL AND status = 'matched'")
        self.drop("encounters that await review", "individual IS NULL")

    def refuse(self, cause: str) -> WildprintError:
        lost = "; ".join(f"{line.what}: {line.count:,}" for line in self.report if line.outcome == "left out")
        return WildprintError(f"{cause} (left out: {lost})" if lost else cause)

    def write_query(self, name: str, query: str, *parameters: object) -> None:
        write_csv(self.connection.sql(query, params=parameters or None), str(self.folder / name))

    def write_table(self, name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(header)
            writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)

    def write_readme(self, format: str) -> None:
        self.report.sort(key=lambda line: ("written", "left out", "note").index(line.outcome))
        identities = "confirmed or matched by machine" if self.options.include_matched else "confirmed by a person"
        title = f"{format} export by wildprint {version('wildprint')} on {date.today()}. Identities are {identities}."
        text = "\n".join([title, "", *map(str, self.report), self.reading])
        (self.folder / "README.txt").write_text(text, encoding="utf-8")
