from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.prints.made import index_of, measured, references
from wildprint.pipeline.prints.pooling import pool

CATALOG = references(range(15), 6)


@pytest.fixture(scope="module")
def index():
    return index_of(CATALOG)


def best(ranking):
    return ranking.candidates[0].individual


def test_known_animals_are_matched_and_strangers_are_not(index):
    known = [index.rank(measured(animal, 50)) for animal in range(15)]
    strangers = [index.rank(measured(animal, 50)).call for animal in range(100, 130)]
    assert [best(ranking) for ranking in known] == [f"a{n}" for n in range(15)]
    assert [ranking.call for ranking in known].count("matched") >= 13
    assert all(ranking.candidates[0].reference_id.startswith(f"{n}/") for n, ranking in enumerate(known))
    assert "matched" not in strangers
    assert strangers.count("new") > 20


def test_probabilities_are_honest_where_animals_are_alike():
    index = index_of(references(range(30), 6, noise=0.9))
    answers = [(f"a{n}", index.rank(measured(n, step, noise=0.9))) for n in range(37) for step in range(50, 60)]
    claimed = np.mean([ranking.candidates[0].probability for _, ranking in answers])
    assert claimed == pytest.approx(np.mean([best(ranking) == name for name, ranking in answers]), abs=0.08)


def test_what_varies_within_an_animal_is_learned():
    def stretched(values, step):
        return {name: value + 3 * np.random.default_rng(step).normal() for name, value in values.items()}

    index = index_of([row | {"measurements": stretched(row["measurements"], n)} for n, row in enumerate(CATALOG)])
    assert [best(index.rank(stretched(measured(n, 50), 500 + n))) for n in range(15)] == [f"a{n}" for n in range(15)]


@pytest.mark.parametrize("animals", [1, 2, 15])
def test_one_reference_each_ranks_but_leaves_the_call_to_a_person(animals):
    index = index_of(references(range(animals), 1))
    rankings = [index.rank(measured(animal, 50)) for animal in range(20)]
    assert [best(ranking) for ranking in rankings[:animals]] == [f"a{n}" for n in range(animals)]
    assert {ranking.call for ranking in rankings} == {pool(rankings[:1] * 20).call} == {"review"}


def test_an_empty_catalog_makes_any_sound_print_new():
    assert [index_of([]).rank(measured(0, 1), poor=poor).call for poor in (False, True)] == ["new", "review"]


def test_a_poor_trace_is_ranked_but_never_matched_or_new(index):
    assert best(index.rank(measured(3, 50), poor=True)) == "a3"
    assert {index.rank(measured(animal, 50), poor=True).call for animal in (3, 100, 101)} == {"review"}


def test_other_units_are_not_a_new_animal(index):
    assert index.rank({name: 10 * value for name, value in measured(3, 50).items()}).call == "review"


def test_like_foot_meets_like():
    hind = references(range(12), 4, "left-hind")
    front = [row | {"individual": "a0"} for row in references([40], 4, "left-front")]
    index = index_of(hind + front)
    assert best(index.rank(measured(40, 50), "left-front")) == best(index.rank(measured(40, 50))) == "a0"
    assert index.rank(measured(40, 50), "left-hind").call != "matched"
    assert len(index.rank(measured(40, 50)).candidates) == 12
    # It may be the front foot of an animal that has shown only its hind foot.
    calls = [index.rank(measured(100, 50), side).call for side in ("left-hind", "left-front", None, "right-hind")]
    assert calls == ["new", "review", "review", "review"]


def test_only_references_with_the_same_measurements_compete():
    index = index_of(CATALOG + references(range(20, 26), 4, prefix="w"))
    ranking = index.rank(measured(21, 50, prefix="w"))
    assert best(ranking) == "a21"
    assert {candidate.individual for candidate in ranking.candidates} == {f"a{n}" for n in range(20, 26)}
    assert index.rank(measured(100, 50)).call == "review"
    assert (index.rank(measured(0, 50, prefix="x")).candidates, index.rank({}).call) == ([], "review")


@pytest.mark.parametrize("blanks", [1, 5])
def test_blank_cells_do_not_lose_the_animal(blanks):
    def holed(values, start, count):
        return {name: value for n, (name, value) in enumerate(values.items()) if (n + start) % 12 >= count}

    index = index_of([row | {"measurements": holed(row["measurements"], n, 2)} for n, row in enumerate(CATALOG)])
    assert [best(index.rank(holed(measured(n, 50), n, blanks))) for n in range(8)] == [f"a{n}" for n in range(8)]


def test_a_trail_is_surer_than_its_prints():
    index = index_of(references(range(20), 9, noise=0.8))
    trails = [[index.rank(measured(n, step, noise=0.8)) for step in range(50, 58)] for n in range(20)]
    assert [best(pool(trail)) for trail in trails] == [f"a{n}" for n in range(20)]
    singly = np.mean([ranking.call == "matched" for trail in trails for ranking in trail])
    assert np.mean([pool(trail).call == "matched" for trail in trails]) > singly + 0.2


def test_threads_and_the_order_of_references_change_nothing(index):
    queries = [measured(animal, 50) for animal in range(16)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(index_of(CATALOG[::-1]).rank, queries)) == [index.rank(query) for query in queries]


VALUES = st.dictionaries(st.sampled_from("abcde"), st.sampled_from([0, 1, -3, 7.5, 1e9, 1e-9, np.nan]), min_size=3)


@given(st.lists(st.tuples(st.sampled_from("pqrst"), VALUES), max_size=14), VALUES)
def test_any_catalog_gives_sorted_probabilities(rows, query):
    index = index_of(
        [{"reference_id": str(n), "individual": who, "measurements": v} for n, (who, v) in enumerate(rows)]
    )
    chances = [candidate.probability for candidate in index.rank(query).candidates]
    assert chances == pytest.approx(sorted(chances, reverse=True))
    assert 0 <= sum(chances) <= 1 + 1e-9
