"""Runs every trial on every matcher, and tabulates the answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from wildprint.pipeline.evaluate.baselines import Baseline
from wildprint.pipeline.evaluate.metrics import decision_figures, ranking_figures
from wildprint.pipeline.evaluate.mislabels import mislabelled
from wildprint.pipeline.evaluate.samples import Sample, encounters
from wildprint.pipeline.evaluate.trials import Answer, Sampler, Trial, answer
from wildprint.pipeline.identify.matching import Matcher
from wildprint.pipeline.workshop import Given, Made, in_parallel
from wildprint.schemas.errors import WildprintError

Progress = Callable[[str, int, int], None]  # the stage, its steps done, and all its steps


@dataclass(frozen=True)
class Plan:
    animals: Sequence[int] = ()  # catalog sizes; by default, successive fifths of the flanks
    references: Sequence[int] = (1,)  # pictures of each in the catalog
    queries: int = 500  # behind each figure
    seed: int = 0

    def __post_init__(self) -> None:
        for name, values, least, most in (
            ("animals", self.animals, 1, 100_000),
            ("references", self.references, 1, 100),
            ("queries", [self.queries], 1, 100_000),
            ("seed", [self.seed], 0, 2**32),
        ):
            if not all(least <= value <= most for value in values):
                raise WildprintError(f"{name} must be from {least} to {most:,}")


def study(
    samples: Sequence[Sample], matchers: Mapping[str, Matcher], plan: Plan, progress: Progress
) -> dict[str, pa.Table]:
    """The tables `ranking` and `decisions`, and `mislabelled` by the first matcher that gives probabilities.

    Every matcher meets the same catalogs and queries.
    """
    closed, open_ = _draw(samples, plan)
    ranking, decisions = [], []
    found: dict[str, pa.Table] = {}
    for name, matcher in matchers.items():
        features = stage(progress, f"{name}: features", partial(_describe, matcher), samples)
        respond = partial(answer, matcher=matcher, samples=samples, features=features)
        run, calibrated = partial(_run, progress, respond), not isinstance(matcher, Baseline)
        for setting, trials in closed:
            answers = run(f"{name}: {setting['animals']} animals", trials)
            ranking.append({"matcher": name, **setting, **ranking_figures(answers)})
        for setting, trials in open_:
            answers = run(f"{name}: strangers", trials)
            decisions.append({"matcher": name, **setting, **decision_figures(answers, calibrated)})
        if calibrated and not found:
            found["mislabelled"] = mislabelled(samples, partial(run, f"{name}: labels"))
    return {"ranking": pa.Table.from_pylist(ranking), "decisions": pa.Table.from_pylist(decisions), **found}


def stage(progress: Progress, name: str, work: Callable[[Given], Made], items: Sequence[Given]) -> list[Made]:
    """Maps over every core, reporting each item done."""
    done = count(1)

    def reported(item: Given) -> Made:
        made = work(item)
        progress(name, next(done), len(items))
        return made

    return in_parallel(reported, items)


_Settings = list[tuple[dict[str, object], list[Trial]]]


def _draw(samples: Sequence[Sample], plan: Plan) -> tuple[_Settings, _Settings]:
    """The trials of each setting that has any: without strangers, and with them."""
    samplers = {"random": Sampler(samples, np.arange(len(samples)))}
    if any(sample.time for sample in samples):
        samplers["encounter"] = Sampler(samples, encounters(samples))
    flanks = len(samplers["random"].flanks)
    if len({sample.individual for sample in samples}) < 2 or not samplers["random"].has_queries():
        raise WildprintError("too few pictures: it takes two individuals, and two different pictures of one flank")
    if max(plan.animals, default=0) > flanks:
        raise WildprintError(f"a catalog of {max(plan.animals)} animals cannot be drawn from {flanks}")
    sizes = sorted(set(plan.animals) or {max(flanks * fifths // 5, 2) for fifths in range(1, 6)})
    closed: _Settings = []
    open_: _Settings = []
    for split, sampler in samplers.items():
        for each in sorted(set(plan.references or [1])) if sampler.has_queries() else ():
            for size in sizes:
                random = np.random.default_rng([plan.seed, each, size])
                if trials := sampler.closed(size, each, plan.queries, random):
                    closed.append(({"split": split, "animals": size, "references": each}, trials))
            if trials := sampler.open(each, plan.queries, np.random.default_rng([plan.seed, each])):
                open_.append(({"split": split, "references": each}, trials))
    if not closed:
        raise WildprintError("too few animals have a second picture for catalogs this small; ask for more animals")
    return closed, open_


def _describe(matcher: Matcher, sample: Sample) -> bytes:
    return matcher.describe(sample.coat())


def _run(progress: Progress, respond: Callable[[Trial], list[Answer]], name: str, trials: list[Trial]) -> list[Answer]:
    return [one for answers in stage(progress, name, respond, trials) for one in answers]
