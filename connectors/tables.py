"""The one reader of users' CSV and TSV tables.

Every cell stays text until a column is asked for as numbers or times, so `NA` and `007` remain names.
"""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from wildprint.connectors import spellings
from wildprint.schemas.errors import WildprintError

if TYPE_CHECKING:
    from _csv import Reader

MAX_TABLE_BYTES = 256 * 2**20
MAX_ROWS = 2_000_000
_ROWS_ABOVE_HEADER = 30
_TOTALS = ("total", "totals", "grandtotal")
_SEPARATORS = "\t,;|"  # a tie goes to the first, so that commas are safe in a table of one column

T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    """Rows of text under a header. A column that the table lacks reads as blank."""

    path: Path
    separator: str
    header: list[str]  # as written
    names: list[str]  # the name that the caller knows each column by, or else as written
    rows: list[list[str]]  # stripped; a row may be shorter than the header
    lines: list[int]  # where each row starts in the file, from 1

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def error(self, row: int, message: str) -> WildprintError:
        return WildprintError(f"{self.path}, line {self.lines[row]}: {message}")

    def text(self, name: str) -> list[str | None]:
        """The column's cells, None where blank."""
        if name not in self:
            return [None] * len(self)
        at = self.names.index(name)
        return [row[at] or None if at < len(row) else None for row in self.rows]

    def tidy(self, name: str) -> list[str | None]:
        """A column of names, such as stations, with their accents and spaces spelt in one way."""
        return [spellings.tidy_name(cell) or None if cell else None for cell in self.text(name)]

    def numbers(self, name: str) -> list[float | None]:
        return self.parsed(name, self.number)

    def number(self, text: str) -> float:
        """One number, read with this table's decimal mark."""
        return spellings.parse_number(text, self._is_decimal)

    def times(self, name: str, *, bare_day: time | None = time.min, clock: str = "") -> list[datetime | None]:
        """Times, naive unless they state a zone.

        A date alone takes its time of day from the column `clock`, or else is `bare_day`; None drops such dates.
        """

        def parse(text: str) -> datetime | None:
            when = spellings.parse_time(text, lambda: self._day_first)
            if isinstance(when, datetime):
                return when
            return None if bare_day is None else datetime.combine(when, bare_day)

        cells = self.text(name)
        if clock and clock in self:
            cells = [
                f"{day} {hour}" if _stated(day) and _stated(hour) and ":" not in str(day)[10:] else day
                for day, hour in zip(cells, self.text(clock), strict=True)
            ]
        return self._parse(name, cells, parse)

    def parsed(self, name: str, parse: Callable[[str], T]) -> list[T | None]:
        """The column through `parse`, whose ValueError is reported with its line. Blanks and `NA` give None."""
        return self._parse(name, self.text(name), parse)

    def _parse(self, name: str, cells: list[str | None], parse: Callable[[str], T]) -> list[T | None]:
        values: list[T | None] = []
        for row, cell in enumerate(cells):
            try:
                values.append(parse(cell) if cell and _stated(cell) else None)
            except ValueError as problem:
                raise self.error(row, f"{self.header[self.names.index(name)]} {cell!r:.80} {problem}") from None
        return values

    def _proofs(self, proof: Callable[[str], T | None]) -> set[T]:
        return {found for row in self.rows for cell in row if (found := proof(cell)) is not None}

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return self._proofs(spellings.proven_decimal_mark)

    def _is_decimal(self, mark: str) -> bool | None:
        if len(self._decimal_marks) == 1:
            return mark in self._decimal_marks
        # Spreadsheets separate with semicolons where the comma is decimal.
        return True if mark == "." or (self.separator == ";" and not self._decimal_marks) else None

    @cached_property
    def _day_first(self) -> bool | None:
        orders = self._proofs(spellings.proven_day_first)
        return orders.pop() if len(orders) == 1 else None


def read_text(path: str | Path, max_bytes: int) -> str:
    """A user's UTF-8 file, with or without a byte-order mark."""
    try:
        if Path(path).stat().st_size > max_bytes:
            raise WildprintError(f"{path} is larger than the limit of {max_bytes // 2**20} MiB; split it")
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WildprintError(f"{path} is not UTF-8 text; save it as UTF-8 ('CSV UTF-8' in a spreadsheet)") from None
    except OSError as error:
        raise WildprintError(f"cannot read {path}: {error.strerror}") from None


def read_table(
    path: str | Path,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """Read a table, finding its separator and header by the columns that the caller knows.

    Columns match whatever their case, spacing, punctuation and (units).
    `aliases` gives a column's other names, best first.
    """
    path = Path(path)
    text = read_text(path, MAX_TABLE_BYTES)
    known = {name: [_key(alias) for alias in (name, *(aliases or {}).get(name, ()))] for name in (*required, *optional)}
    separator, header_line = _find_header(text, {key for keys in known.values() for key in keys})
    records = _records(path, text, separator, header_line)
    _, header = next(records, (0, []))
    if not header:
        raise WildprintError(f"{path} is empty")
    names = _name_columns(path, header, known)
    for name in required:
        if name not in names:
            raise WildprintError(f"{path} has no '{name}' column; its header is {', '.join(header)!r:.200}")

    table = Table(path, separator, header, names, [], [])
    for line, row in records:
        if row == header:  # two files joined
            continue
        table.rows.append(row)
        table.lines.append(line)
        if any(row[len(header) :]):
            raise table.error(-1, f"more cells than the header's {len(header)}; quote cells that hold {separator!r}")
        if len(table.rows) > MAX_ROWS:
            raise WildprintError(f"{path} has more than the limit of {MAX_ROWS:,} rows; split it")
    if len(table) > 1 and _key(table.rows[-1][0]) in _TOTALS:
        del table.rows[-1], table.lines[-1]
    return table


def _stated(cell: str | None) -> bool:
    return cell is not None and cell.lower() not in spellings.MISSING


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold().partition("(")[0]))


def _split(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _find_header(text: str, known: set[str]) -> tuple[str, int]:
    """The separator and line (from 0) that show the most known columns, and then the most columns."""
    best, found = (0, 0), (",", 0)
    for line, written in enumerate(islice(io.StringIO(text[: 2**20]), _ROWS_ABOVE_HEADER + 1)):
        for separator in _SEPARATORS:
            try:
                cells = next(_split([written], separator), [])
            except csv.Error:
                continue
            matches = len(known.intersection(map(_key, cells)))
            score = (matches, sum(map(bool, cells)) + (len(cells) > 1))
            # Below a line with known columns, only more of them make a better header.
            if score > best and (line == found[1] or matches > best[0] or not best[0]):
                best, found = score, (separator, line)
    return found


def _records(path: Path, text: str, separator: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line where it starts."""
    reader = _split(islice(io.StringIO(text), skipped, None), separator)
    line = skipped + 1
    try:
        for cells in reader:
            row = [cell.strip() for cell in cells]
            if any(row):
                yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise WildprintError(
            f"{path}, line {line}: a quotation mark is out of place, or a cell is too long ({error})"
        ) from None


def _name_columns(path: Path, header: list[str], known: Mapping[str, list[str]]) -> list[str]:
    names, keys = list(header), [_key(written) for written in header]
    for name, spelled in known.items():
        key = next((key for key in spelled if key in keys), None)
        if key is not None:
            if keys.count(key) > 1:
                raise WildprintError(f"{path} has two columns named {header[keys.index(key)]!r}; remove one")
            names[keys.index(key)] = name
    return names
