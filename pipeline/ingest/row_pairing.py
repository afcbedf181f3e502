"""Which rows of a measurement table are prints that the project has already, perhaps since corrected or rounded.

A row with many values proves that by itself. One with a few whole millimetres may equal another print by chance, so
it counts only where its table as a whole continues a stored one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

SELF_EVIDENT = 8  # values that agree
SHARE_KEPT = 2 / 3  # of its values, by a row that was edited
BAND = 4  # columns
MOST_DECIMALS = 6


class TableRow(NamedTuple):
    line: str
    trail: str | None
    trail_name: str | None  # as typed
    values: dict[str, float]


class Version(NamedTuple):
    """A table as it once was."""

    source: str
    modified_ns: int
    ids: set[str]


class _Pair(NamedTuple):
    """In order of merit."""

    is_exact: bool
    agreeing: int
    same_trail: bool
    same_line: bool
    position: int
    key: str


def pair_rows(
    rows: Sequence[TableRow], known: dict[str, TableRow], versions: Sequence[Version], source: str
) -> dict[int, str]:
    """The id of each row of the table `source` that is known, by its position."""
    pairs = sorted(_alike(rows, known), reverse=True)
    in_place = [pair for pair in pairs if pair.is_exact and (pair.same_trail or pair.same_line)]
    continued: set[str] = set()
    for version in versions:
        kept = _one_to_one([pair for pair in in_place if pair.key in version.ids])
        is_whole = version.source == source and len(kept) == len(version.ids)
        is_evident = is_whole or sum(pair.agreeing for pair in kept) >= SELF_EVIDENT
        if is_evident and 2 * len(kept) >= min(len(version.ids), len(rows)):
            continued |= version.ids
    sure = [
        pair
        for pair in pairs
        if pair.agreeing >= SELF_EVIDENT
        or (pair.key in continued and (pair.is_exact or pair.same_trail or pair.same_line))
    ]
    return {pair.position: pair.key for pair in _one_to_one(sure)}


def _one_to_one(pairs: list[_Pair]) -> list[_Pair]:
    taken: set[int | str] = set()
    kept = []
    for pair in pairs:
        if taken.isdisjoint(ends := (pair.position, pair.key)):
            taken.update(ends)
            kept.append(pair)
    return kept


def _alike(rows: Sequence[TableRow], known: dict[str, TableRow]) -> Iterator[_Pair]:
    decimals = _telling_columns(rows, [*known.values()])

    def cells(row: TableRow) -> list[str | None]:
        return [
            f"{round(row.values[name], places):.3g}" if name in row.values else None
            for name, places in decimals.items()
        ]

    # Only rows that agree on a whole band of columns are compared, which keeps large tables quick.
    listed, by_band = [*map(cells, rows)], defaultdict(list)
    for position, own in enumerate(listed):
        for band in _bands(own):
            by_band[band].append(position)
    for key, stored in known.items():
        theirs = cells(stored)
        for position in {position for band in _bands(theirs) for position in by_band.get(band, ())}:
            same = [one == other for one, other in zip(listed[position], theirs, strict=True) if one and other]
            if sum(same) >= max(1, SHARE_KEPT * len(same)):
                row = rows[position]
                same_trail, same_line = row.trail_name == stored.trail_name, row.line == stored.line
                yield _Pair(all(same), sum(same), same_trail, same_line, position, key)


def _telling_columns(rows: Sequence[TableRow], known: Sequence[TableRow]) -> dict[str, int]:
    """The columns that both have and that vary, with the decimals of whichever writes fewer."""
    ours, theirs = _columns(rows), _columns(known)
    return {
        name: min(_decimals(values), _decimals(theirs[name]))
        for name, values in sorted(ours.items())
        if name in theirs and max(Counter(values).values()) <= max(BAND, len(values) / 2)
    }


def _columns(rows: Sequence[TableRow]) -> dict[str, list[float]]:
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.values.items():
            columns[name].append(value)
    return columns


def _decimals(values: list[float]) -> int:
    """Of most of the values, so that one mistyped cell changes nothing."""
    sample = values[:: -(-len(values) // 64)]
    enough = (n for n in range(MOST_DECIMALS) if 2 * sum(round(value, n) == value for value in sample) > len(sample))
    return next(enough, 99)


def _bands(cells: list[str | None]) -> Iterator[tuple[object, ...]]:
    """Parts of a row of which a changed cell leaves at least one as it was."""
    if len(cells) < 2 * BAND:
        parts = [cells[:left_out] + cells[left_out + 1 :] for left_out in range(len(cells))]
    else:
        parts = [cells[start : start + BAND] for start in range(0, len(cells), BAND)]
        parts = [part for part in parts if len(part) == BAND]
    return ((number, *part) for number, part in enumerate([cells, *parts]) if any(part))
