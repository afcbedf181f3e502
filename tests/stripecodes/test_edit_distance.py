from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildprint.native import isa
from wildprint.native.stripes import StripeBlocks, StripeStrings
from wildprint.pipeline.stripecodes.code import stripe_strings
from wildprint.pipeline.stripecodes.distance import CodeBank, code_distance, edit_path

strings = st.lists(st.tuples(st.integers(0, 2), st.floats(0.125, 8, width=32)), max_size=6)


def packed(runs):
    return StripeStrings([colour for colour, _ in runs], [ratio for _, ratio in runs], len(runs))


def least_cost_by_steps(x, y, insertion_cost):
    """Equations 2 and 3 of the paper, for each possible length of the path."""

    @cache
    def search(i, j):
        moves = [(i - 1, j, insertion_cost)] * (i > 0) + [(i, j - 1, insertion_cost)] * (j > 0)
        if i and j and x[i - 1][0] == y[j - 1][0]:
            smaller, larger = sorted((x[i - 1][1], y[j - 1][1]))
            moves.append((i - 1, j - 1, 1 - smaller / larger))
        best = {} if moves else {0: 0.0}
        for row, column, cost in moves:
            for steps, before in search(row, column).items():
                best[steps + 1] = min(best.get(steps + 1, np.inf), before + cost)
        return best

    return search(len(x), len(y))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(strings, strings, st.floats(0, 1))
def test_both_normalisations_agree_with_an_exhaustive_search(x, y, insertion_cost):
    costs = least_cost_by_steps(x, y, insertion_cost)
    path = edit_path(packed(x), packed(y), 0, insertion_cost)
    exact = edit_path(packed(x), packed(y), 0, insertion_cost, exact=True)
    assert path.cost == pytest.approx(min(costs.values()), abs=1e-3)
    assert exact.distance == pytest.approx(min(cost / max(steps, 1) for steps, cost in costs.items()), abs=1e-3)
    assert (np.diff(path.pairs, axis=0) > 0).all()
    assert all(x[i][0] == y[j][0] for i, j in path.pairs)


def test_the_exact_form_prefers_a_longer_path_where_that_is_cheaper_per_step():
    x, y = packed([(0, 1.0)]), packed([(0, 5.0)])
    assert edit_path(x, y, 0).distance == pytest.approx(0.8)
    assert edit_path(x, y, 0, exact=True).distance == pytest.approx(0.5)


def test_a_string_holds_ratios_and_so_ignores_scale():
    row = np.repeat(np.uint8([0, 1, 0, 2]), [2, 4, 1, 3])
    for scale in (1, 3):
        string = stripe_strings(np.repeat(row, scale)[None])
        assert (string.colours.tolist(), string.ratios.tolist()) == ([1, 0, 2], [2, 0.25, 3])


@pytest.mark.parametrize("form", isa.supported())
@pytest.mark.parametrize(("bands", "insertion_cost"), [(1, 0.5), (4, 0.3)])
def test_the_lanes_give_the_distances_of_single_pairs(form, bands, insertion_cost):
    random = np.random.default_rng(0)
    changes = random.random((37, bands, 64)) < np.linspace(0, 1, 37)[:, None, None]
    codes = random.permutation((changes.cumsum(axis=2) % 3).astype(np.uint8))
    queries = np.stack([codes[0], codes[1], np.zeros_like(codes[0])])
    with isa.forced(form):
        distances = CodeBank(codes).distances(queries, insertion_cost)
    expected = [[code_distance(query, code, insertion_cost) for code in codes] for query in queries]
    assert distances == pytest.approx(np.array(expected), abs=1e-3)


@pytest.mark.parametrize(
    "fields",
    [
        ([0], [1, 1], 1),
        ([0], [1], 2),
        ([0], [1], [2, -1]),
        ([0] * 256, [1] * 256, 256),
        ([0], [np.nan], 1),
        ([255], [1], 1),
    ],
)
def test_strings_that_the_kernel_cannot_take_are_refused(fields):
    with pytest.raises(ValueError):
        StripeStrings(*fields)


def test_an_insertion_cost_that_would_overflow_is_refused():
    string = packed([(0, 1.0)])
    with pytest.raises(ValueError, match="bonus"):
        StripeBlocks(string).align(string, [0], 5)
