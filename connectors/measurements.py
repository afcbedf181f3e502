"""Tables of footprint measurements that users already have, such as WildTrack's: one row for each print."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from wildprint.connectors.sources.listings import WHERE_AND_WHEN, listed_days, side_name
from wildprint.connectors.sources.names import individual_name
from wildprint.connectors.spellings import MISSING
from wildprint.connectors.tables import Table, read_table
from wildprint.schemas.errors import WildprintError

FEWEST_MEASUREMENTS, MOST_MEASUREMENTS = 3, 1000
LARGEST_VALUE = 1e12
# A table that names files is a listing unless it has this many measurements.
_FEWEST_BESIDE_FILES = 20

# WildTrack heads the animal's column with its species.
_SPECIES = (
    "tiger",
    "cheetah",
    "lion",
    "leopard",
    "jaguar",
    "puma",
    "cougar",
    "rhino",
    "panda",
    "bear",
    "tapir",
    "otter",
)
_ALIASES = {
    "individual": (
        "identity",
        "individual id",
        "individual name",
        "animal",
        "animal id",
        "animal name",
        *_SPECIES,
        "name",
    ),
    "trail": ("trail id", "trail name", "track", "track id"),
    "side": ("foot", "paw"),
    "path": ("file path", "file", "file name", "image path", "image", "photo"),
    "time": (),
    **WHERE_AND_WHEN,
}
# Numbers that would give the animal away, or say nothing of its foot: by a word of the name, or by the whole name.
_BOOKKEEPING_WORDS = re.compile(
    r"\b(id|no|nr|num|number|code|sex|gender|age|weight|mass|kg|date|time|timestamp|year|month|day|lat|latitude|lon|lng"
    r"|long?itude|easting|northing|utm|gps|elevation|altitude|temperature|site|station|observer|session|unnamed)\b"
)
_BOOKKEEPING_NAMES = re.compile(r"|#|[nxy]|long|row|index|order|print|footprint|sample|record|fold|label|class|group")


class MeasuredPrint(NamedTuple):
    line: int  # in its file, from 1
    individual: str | None
    trail: str | None
    side: str | None
    values: dict[str, float]  # without the blank cells; names are in lower case, without spaces
    station: str | None = None
    captured_at: datetime | None = None
    day: date | None = None  # known even where the time of day is not


def is_measurement_table(path: str | Path) -> bool:
    """Whether a source is a table of measurements rather than a listing of files."""
    if Path(path).suffix.lower() not in (".csv", ".tsv", ".txt") or not Path(path).is_file():
        return False
    table = _read(path)
    return len(_measured(table)) >= (_FEWEST_BESIDE_FILES if "path" in table else FEWEST_MEASUREMENTS)


def read_measurements(path: str | Path) -> list[MeasuredPrint]:
    """The table's prints. Text, bookkeeping and numbers that merely follow the animal or trail are left out."""
    table = _read(path)
    individuals = [individual_name(cell) for cell in table.text("individual")]
    trails = table.parsed("trail", str)
    groups = [(who, trail) if who or trail else None for who, trail in zip(individuals, trails, strict=True)]
    columns: dict[str, list[float | None]] = {}
    for written in _measured(table):
        name = "".join(written.casefold().split())
        if name in columns:
            raise WildprintError(f"{table.path} has two columns named {written!r}; remove one")
        columns[name] = table.parsed(written, lambda text: _in_range(table.number(text)))
    hidden = [name for name, values in columns.items() if _counts_rows(values) or _follows(values, groups)]
    if 2 * len(hidden) <= len(columns):  # or else the rows are repeated
        columns = {name: values for name, values in columns.items() if name not in hidden}
    if len(columns) < FEWEST_MEASUREMENTS:
        raise WildprintError(f"{table.path} needs at least {FEWEST_MEASUREMENTS} columns of measurements")

    prints = []
    times = table.times("captured_at", bare_day=None, clock="time")
    origins = list(zip(table.tidy("station"), times, listed_days(table), strict=True))
    for row, labels in enumerate(zip(table.lines, individuals, trails, table.parsed("side", side_name), strict=True)):
        values = {name: value for name, column in columns.items() if (value := column[row]) is not None}
        if values:
            prints.append(MeasuredPrint(*labels, values, *origins[row]))
    return prints


def _read(path: str | Path) -> Table:
    table = read_table(path, optional=tuple(_ALIASES), aliases=_ALIASES)
    if len(table.names) > MOST_MEASUREMENTS:
        raise WildprintError(f"{table.path} has more than the limit of {MOST_MEASUREMENTS:,} columns")
    return table


def _measured(table: Table) -> list[str]:
    """The columns that mostly hold numbers, and are not named as bookkeeping."""

    def numeric(name: str) -> bool:
        cells = [cell for cell in table.text(name) if cell and cell.lower() not in MISSING][:50]
        return 2 * sum(
            bool(re.fullmatch(r"\W?[.,]?\d[\d.,' \xa0\u202f]*([eE][+-]?\d+)?", cell)) for cell in cells
        ) > len(cells)

    def bookkeeping(name: str) -> bool:
        words = re.sub(r"[_.\s]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().casefold()
        return bool(_BOOKKEEPING_WORDS.search(words) or _BOOKKEEPING_NAMES.fullmatch(words))

    return [name for name in table.names if name not in _ALIASES and not bookkeeping(name) and numeric(name)]


def _in_range(value: float) -> float:
    if abs(value) > LARGEST_VALUE:
        raise ValueError("is too large for a measurement")
    return value


def _counts_rows(values: Sequence[float | None]) -> bool:
    """Whole numbers that mostly go up by one."""
    steps = [
        after - before == 1 and after.is_integer() for before, after in pairwise(v for v in values if v is not None)
    ]
    return len(steps) >= 4 and sum(steps) > 0.7 * len(steps)


def _follows(values: Sequence[float | None], groups: Sequence[object]) -> bool:
    """The same for all prints of each animal's trail, which no measurement is."""
    cells = Counter((group, value) for group, value in zip(groups, values, strict=True) if group and value is not None)
    return cells.total() - len(cells) >= 4 and len(cells) == len({group for group, _ in cells})
