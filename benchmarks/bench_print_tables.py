"""Footprints: identification from real measurement tables

WildTrack's tables of 38 cheetahs (Jewell and others 2016) and 44 Amur tigers (Gu and others 2014; Alibhai and others
2022). The tigers have no trail column, so each animal's first and second half stand in for trails. Rows with a blank
trail are dropped, and an animal with one trail is only ever a stranger. The ranker's few settings were chosen with
both tables in view. The peer is scikit-learn's shrinkage LDA on standardised columns, with a trail's scores summed.

Leaving one trail out, as `wildprint evaluate` does, the right animal is always short of a trail, which flatters a
ranker that favours animals with few prints; wildprint's does so a little. *Evenly* leaves one trail of every animal
out at once, and is the fairer guide: there the two rankers are about level. The second table is the
calls, leaving one trail, or one whole animal, out.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from benchmarks.data import data
from benchmarks.report import table
from wildprint.pipeline.evaluate.prints_ranking import KnownPrint, ranking_accuracy, tabled_prints
from wildprint.pipeline.prints import PrintIndex
from wildprint.pipeline.prints.index import REFERENCES
from wildprint.pipeline.prints.pooling import pool

Guess = Callable[[list[KnownPrint]], tuple[list[str], str]]  # a trail's first choices: for each print, and for all
Split = tuple[list[KnownPrint], list[list[KnownPrint]]]


def figures() -> str:
    ranks, calls = [], []
    for animals, file in {"Cheetahs": "Cheetah.csv", "Tigers": "AmurTiger.csv"}.items():
        prints = tabled_prints(data(f"print-tables/{file}"))
        calls += [{"animals": animals} | row for row in ranking_accuracy(prints).to_pylist()]
        for name, learn in {"wildprint": _wildprint, "LDA": _lda}.items():
            row = {"Animals": animals, "Ranker": name}
            for protocol, evenly in {"One trail out": False, "Evenly": True}.items():
                row[f"{protocol}: top-1 per print / trail, %"] = _top_1(learn, _splits(prints, evenly))
            ranks.append(row)
    return f"{table(ranks)}\n\n{table(calls)}"


def _splits(prints: list[KnownPrint], evenly: bool) -> Iterator[Split]:
    by_animal: dict[str, dict[str, list[KnownPrint]]] = {}
    for one in prints:
        by_animal.setdefault(one.individual, {}).setdefault(one.trail, []).append(one)
    repeated = [list(trails.values()) for trails in by_animal.values() if len(trails) > 1]
    if evenly:
        rounds = range(max(map(len, repeated)))
        folds = [
            ([own[n % len(own)] for own in repeated], [own[n] for own in repeated if n < len(own)]) for n in rounds
        ]
    else:
        folds = [([trail], [trail]) for own in repeated for trail in own]
    for held, asked in folds:
        out = {(trail[0].individual, trail[0].trail) for trail in held}
        yield [one for one in prints if (one.individual, one.trail) not in out], asked


def _top_1(learn: Callable[[list[KnownPrint]], Guess], splits: Iterator[Split]) -> str:
    by_print, by_trail = [], []
    for references, trails in splits:
        guess = learn(references)
        for trail in trails:
            each, pooled = guess(trail)
            by_print += [name == trail[0].individual for name in each]
            by_trail.append(pooled == trail[0].individual)
    return f"{100 * np.mean(by_print):.1f} / {100 * np.mean(by_trail):.1f}"


def _wildprint(references: list[KnownPrint]) -> Guess:
    rows = [one._asdict() | {"reference_id": f"{number:09}"} for number, one in enumerate(references)]
    index = PrintIndex(pa.Table.from_pylist(rows, REFERENCES))

    def guess(trail: list[KnownPrint]) -> tuple[list[str], str]:
        rankings = [index.rank(one.measurements) for one in trail]
        return [ranking.candidates[0].individual for ranking in rankings], pool(rankings).candidates[0].individual

    return guess


def _lda(references: list[KnownPrint]) -> Guess:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    lda = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"))
    lda.fit([list(one.measurements.values()) for one in references], [one.individual for one in references])

    def guess(trail: list[KnownPrint]) -> tuple[list[str], str]:
        scores = lda.decision_function([list(one.measurements.values()) for one in trail])
        return lda.classes_[scores.argmax(axis=1)].tolist(), lda.classes_[scores.sum(axis=0).argmax()]

    return guess
