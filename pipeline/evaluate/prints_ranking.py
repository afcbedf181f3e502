"""How well known animals' prints are ranked, leaving one trail out; and strangers', leaving one animal out."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from wildprint.connectors.measurements import read_measurements
from wildprint.connectors.rgbd import read_capture
from wildprint.connectors.sources import read_bytes
from wildprint.pipeline.identify.ranking import Ranking
from wildprint.pipeline.prints import PrintIndex, PrintModel, level, trace
from wildprint.pipeline.prints.index import REFERENCES
from wildprint.pipeline.prints.pooling import pool
from wildprint.schemas.errors import UnusableFile, WildprintError
from wildprint.schemas.records import MediaFile

MOST_FOLDS = 150  # with more trails or animals than this, several are left out at a time


class KnownPrint(NamedTuple):
    individual: str
    trail: str
    side: str | None
    measurements: dict[str, float]  # empty where no print was found, which counts as a miss
    poor: bool = False


class _Answer(NamedTuple):
    individual: str
    ranking: Ranking


def tabled_prints(path: str | Path) -> list[KnownPrint]:
    """Rows without a trail are dropped; if none has one, each animal's first and second half stand in for trails."""
    rows = [(row.individual, row) for row in read_measurements(path) if row.individual]
    if any(row.trail for _, row in rows):
        return [KnownPrint(who, row.trail, row.side, row.values) for who, row in rows if row.trail]
    total, seen = Counter(who for who, _ in rows), Counter[str]()
    prints = []
    for who, row in rows:
        prints.append(KnownPrint(who, "first" if seen[who] < total[who] // 2 else "second", row.side, row.values))
        seen[who] += 1
    return prints


def captured_prints(files: Iterable[MediaFile], model: PrintModel) -> list[KnownPrint]:
    """The labelled captures, traced. One without a trail is a trail of its own."""
    prints = []
    for file in files:
        if not file.labels or not (individual := file.labels[0].individual):
            continue
        if file.problem:
            raise WildprintError(f"{file.path}: {file.problem}")
        try:
            capture = read_capture(file.path, read_bytes(file.path))
        except UnusableFile as problem:
            raise WildprintError(f"{file.path}: {problem}") from None
        side, levelled = file.labels[0].side or capture.foot, level(capture, model)
        traced = trace(levelled, model, side) if levelled else None
        found = (traced.measurements, traced.poor) if traced else ({}, True)
        prints.append(KnownPrint(individual, file.trail or capture.trail or file.path, side, *found))
    return prints


def ranking_accuracy(prints: Sequence[KnownPrint]) -> pa.Table:
    """One row for single prints and one for whole trails. An animal with one trail is never asked for as known."""
    trails = Counter(individual for individual, _ in {(one.individual, one.trail) for one in prints})
    if len(trails) < 2 or max(trails.values()) < 2:
        raise WildprintError("evaluating needs an 'individual' column with two animals, one of them on two trails")
    repeated = [(one.individual, one.trail) if trails[one.individual] > 1 else None for one in prints]
    known, strangers = list(_leave_out(prints, repeated)), list(_leave_out(prints, [one.individual for one in prints]))
    return pa.Table.from_pylist(
        [
            _row("print", *([one for own, _ in trials for one in own] for trials in (known, strangers))),
            _row("trail", *([pooled for _, pooled in trials] for trials in (known, strangers))),
        ]
    )


def _leave_out(prints: Sequence[KnownPrint], groups: Sequence[Hashable]) -> Iterator[tuple[list[_Answer], _Answer]]:
    """Each held-out trail's answers, by print and pooled. Prints of the group None are never held out."""
    rows = [one._asdict() | {"reference_id": f"{number:09}"} for number, one in enumerate(prints)]
    catalog = pa.Table.from_pylist(rows, REFERENCES)
    folds = {group: number % MOST_FOLDS for number, group in enumerate(filter(None, dict.fromkeys(groups)))}
    for fold in set(folds.values()):
        held = [folds.get(group) == fold for group in groups]
        index = PrintIndex(catalog.filter([not out and not one.poor for one, out in zip(prints, held, strict=True)]))
        by_trail: dict[tuple[str, str], list[KnownPrint]] = {}
        for one, out in zip(prints, held, strict=True):
            if out:
                by_trail.setdefault((one.individual, one.trail), []).append(one)
        for (individual, _), trail in by_trail.items():
            rankings = [index.rank(one.measurements, one.side, one.poor) for one in trail]
            sound = [ranking for one, ranking in zip(trail, rankings, strict=True) if not one.poor]
            pooled = pool(sound) if sound else rankings[0]
            yield [_Answer(individual, ranking) for ranking in rankings], _Answer(individual, pooled)


def _row(unit: str, known: Sequence[_Answer], strangers: Sequence[_Answer]) -> dict[str, object]:
    def within(answer: _Answer, ranks: int) -> bool:
        return answer.individual in [candidate.individual for candidate in answer.ranking.candidates[:ranks]]

    calls, strangers_calls = (Counter(answer.ranking.call for answer in answers) for answers in (known, strangers))
    return {
        "per": unit,
        "known": len(known),
        "top-1 (%)": round(100 * sum(within(answer, 1) for answer in known) / len(known), 1),
        "top-5 (%)": round(100 * sum(within(answer, 5) for answer in known) / len(known), 1),
        "matched": calls["matched"],
        "matched wrongly": sum(answer.ranking.call == "matched" and not within(answer, 1) for answer in known),
        "called new": calls["new"],
        "strangers": len(strangers),
        "strangers matched": strangers_calls["matched"],
        "strangers called new": strangers_calls["new"],
    }
