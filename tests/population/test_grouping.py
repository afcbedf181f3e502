"""The rules of grouping, on made-up evidence."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wildprint.pipeline.population.grouping import ONE_LINK_JOINS, propose
from wildprint.pipeline.population.look_alikes import group_by_looks
from wildprint.pipeline.population.pool import Shown, Unmatched
from wildprint.pipeline.population.proposals import with_lasting_ids

SURE, WEAK = 3 * ONE_LINK_JOINS, 1.2 * ONE_LINK_JOINS


def encounters(count, **facts):
    """`facts` gives each field's values by position."""
    return [
        Unmatched(str(n), "coat", (), (), **{name: values[n] for name, values in facts.items() if n in values})
        for n in range(count)
    ]


def alike(*members):
    return dict.fromkeys(combinations(members, 2), SURE)


def test_one_weak_link_joins_two_encounters_but_never_two_groups():
    assert propose(encounters(2), {(0, 1): WEAK}) == [[0, 1]]
    assert propose(encounters(4), alike(0, 1) | alike(2, 3) | {(1, 2): WEAK}) == [[0, 1], [2, 3]]
    everywhere = dict.fromkeys(combinations(range(4), 2), WEAK)
    assert propose(encounters(4), everywhere | alike(0, 1) | alike(2, 3)) == [[0, 1, 2, 3]]


def test_a_picture_of_two_animals_joins_only_one_of_them():
    links = alike(0, 1, 2, 6) | alike(3, 4, 5) | {(member, 6): SURE - 0.5 for member in (3, 4, 5)}
    assert propose(encounters(7), links) == [[0, 1, 2, 6], [3, 4, 5]]


def test_links_that_could_not_exist_between_opposite_flanks_do_not_count_against_a_group():
    left, right = Shown("", "left"), Shown("", "right")
    pool = [Unmatched("", "coat", (), shown) for shown in [(left,)] * 6 + [(left, right)] + [(right,)] * 6]
    assert propose(pool, alike(*range(7)) | alike(*range(6, 13))) == [list(range(13))]


def test_a_lone_encounter_is_proposed_only_if_it_resembles_no_other_and_few_are_in_doubt():
    links = alike(0, 1) | {(1, 2): WEAK / 2}
    assert propose(encounters(5), links) == [[0, 1], [3], [4]]
    assert propose(encounters(4), links) == [[0, 1]]
    assert propose(encounters(2, needs_company={0: True}), {}) == [[1]]


def test_look_alikes_from_one_visit_are_neither_joined_nor_counted_twice():
    assert propose(encounters(3, visit={0: 7, 2: 7}), alike(0, 1) | {(0, 2): WEAK, (1, 2): WEAK}) == [[0, 1]]


def test_what_is_probably_known_is_not_proposed():
    assert propose(encounters(3, likely={0: "Asha"}), alike(0, 1)) == [[2]]
    assert propose(encounters(4, likely={0: "Asha"}), alike(0, 1, 2, 3)) == [[1, 2, 3]]


def test_a_rejection_keeps_an_encounter_from_that_animals_group():
    assert propose(encounters(2, likely={0: "Asha"}, rejected={1: frozenset({"Asha"})}), alike(0, 1)) == [[1]]


@given(
    st.dictionaries(st.sampled_from(list(combinations(range(9), 2))), st.floats(0.01, 8)),
    st.dictionaries(st.integers(0, 8), st.integers(0, 3)),
)
def test_groups_are_disjoint_linked_and_never_share_a_visit(links, visits):
    groups = propose(encounters(9, visit=visits), links)
    members = [member for group in groups for member in group]
    assert len(members) == len(set(members))
    for group in groups:
        assert all(visits.get(one, -1) != visits.get(other, -2) for one, other in combinations(group, 2))
        linked = {end for pair in combinations(group, 2) if links.get(pair, 0) > 0 for end in pair}
        assert len(group) == 1 or linked == set(group)


def test_ids_follow_their_sightings_and_are_never_reused():
    first = with_lasting_ids([["a", "b", "c"], ["d"], ["e"]], {})
    assert [first[key] for key in "ade"] == ["P-001", "P-002", "P-003"]
    second = with_lasting_ids([["d", "e"], ["b", "c"]], first)
    third = with_lasting_ids([["a"], ["d", "e"], ["b", "c"]], second)
    assert [third[key] for key in "abe"] == ["P-004", "P-001", "P-002"]


def test_look_alikes_fall_into_their_kinds_largest_first():
    random = np.random.default_rng(0)
    kinds = np.array([0, 1, 1, 2, 1, 0, 1])
    embeddings = np.eye(64, dtype=np.float32)[kinds] + random.normal(0, 0.05, (7, 64)).astype(np.float32)
    embeddings[1, 10] = 0.7
    groups = group_by_looks(embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True), 0.55)
    assert [sorted(group) for group in groups] == [[1, 2, 4, 6], [0, 5], [3]]
    assert groups[0][-1] == 1
    assert group_by_looks(embeddings[:0], 0.55) == []
