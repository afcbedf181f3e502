import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildprint.pipeline.coats.index import Inquiry, ranking_from
from wildprint.pipeline.identify import calibration, calls
from wildprint.pipeline.identify.calibration import Evidence


def ranked(alignments, individuals=50, could_be_new=True, profile="accurate"):
    evidence = [Evidence(alignment, 0.9, False) for alignment in alignments]
    individuals = max(individuals, len(evidence))
    inquiry = Inquiry(
        [(f"a{n}", f"r{n}") for n in range(min(individuals, 20))], evidence, individuals, could_be_new, 0.4
    )
    return ranking_from(inquiry, calibration.log_odds(evidence, individuals, profile))


@pytest.mark.parametrize(
    ("alignments", "individuals", "call"),
    [
        ([6, 2.2, 2.1, 2], 20, "matched"),
        ([3.5, 0.9, 0.8, 0.8], 10_000, "matched"),
        ([6], 1, "matched"),
        ([2.8], 1, "review"),  # a bold coat scores this much against any stranger
        ([1.4, 0.3, 0.3, 0.2], 20, "review"),  # a clear lead, on very little
        ([6, 5, 1, 1], 20, "review"),  # enrolled twice, or two animals in the picture
        ([6, 2.5, 1, 1], 20, "review"),
        ([1.6, 1.5, 1.4, 1.3], 20, "new"),  # many align well, and none stands out
        ([2.4, 2.3, 2.2, 2.1], 20, "new"),
        ([0.9, 0.8, 0.8, 0.7], 20, "review"),  # nothing aligns, so the picture may be at fault
        ([0, 0, 0], 3, "review"),
    ],
)
def test_calls(alignments, individuals, call):
    assert ranked(alignments, individuals).call == call


def test_a_match_goes_to_review_when_another_animal_looks_far_more_alike():
    def call(rivals_resemblance):
        evidence = [Evidence(5, 0.8, False), *[Evidence(1, rivals_resemblance, False)] * 3]
        return calls.call(0.999, 0.001, evidence, could_be_new=True)

    assert (call(0.83), call(0.92)) == ("matched", "review")


def test_an_unseen_flank_cannot_prove_an_animal_new():
    assert ranked([2.4, 2.3, 2.2, 2.1], 20, could_be_new=False).call == "review"
    assert calls.can_prove_new("left", {"left"}) and calls.can_prove_new(None, {"left", "right"})
    assert not calls.can_prove_new("right", {"left"}) and not calls.can_prove_new(None, {"left"})


def test_the_surest_matches_do_not_tie():
    sureness = [ranked([score, 1, 1, 1]).candidates[0].probability for score in (8, 10, 12, 14)]
    assert sureness == sorted(set(sureness)) and sureness[-1] < 1


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(0, 20), min_size=1, max_size=12), st.integers(1, 10_000), st.sampled_from(["accurate", "fast"])
)
def test_probabilities_fall_with_rank_and_leave_room_for_a_stranger(alignments, individuals, profile):
    candidates = ranked(alignments, individuals, profile=profile).candidates
    probabilities = np.array([candidate.probability for candidate in candidates])
    assert (probabilities > 0).all() and probabilities.sum() <= 1 + 1e-12 and (np.diff(probabilities) <= 0).all()
