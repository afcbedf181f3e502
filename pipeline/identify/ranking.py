"""What every matcher answers with."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

CANDIDATES_KEPT = 20

Call = Literal["matched", "review", "new"]


class Candidate(NamedTuple):
    individual: str
    reference_id: str  # the individual's reference that matched best
    score: float  # higher is more alike
    probability: float


@dataclass(frozen=True, slots=True)
class Ranking:
    candidates: list[Candidate]  # best first, one for each individual, at most CANDIDATES_KEPT
    call: Call
