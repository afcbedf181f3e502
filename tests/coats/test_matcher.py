from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import psutil
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import coat_tasks
from benchmarks.coat_tasks import reference_table
from tests import needs
from wildprint.native import isa
from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.coats.matcher import CoatMatcher
from wildprint.pipeline.simulate.coats import simulated_coat
from wildprint.schemas.errors import WildprintError

both_profiles = pytest.mark.parametrize("profile", ["accurate", "fast"])


@cache
def coat(animal, shot, profile="accurate"):
    simulated = simulated_coat(animal, shot)
    return simulated if profile == "accurate" else Coat(simulated.image)


@cache
def references(profile, count, view="side"):
    features = [CoatMatcher(profile, view).describe(coat(animal, 0, profile)) for animal in range(count)]
    return reference_table([str(animal) for animal in range(count)], ["left"] * count, features)


def index(profile="accurate", count=8, view="side"):
    return CoatMatcher(profile, view).index(references(profile, count, view))


def redrawn(original, change):
    return Coat(change(original.image), None if original.mask is None else change(original.mask))


@both_profiles
@pytest.mark.parametrize("count", [1, 2, 8, 30])
def test_known_animals_come_first_and_strangers_are_never_matched(profile, count):
    catalog = index(profile, count)
    for animal in range(min(count, 4)):
        ranking = catalog.rank(coat(animal, 1, profile))
        assert ranking.candidates[0][:2] == (str(animal), f"{animal}/{animal}")
        assert ranking.call == "matched" or profile == "fast"
        names = [candidate.individual for candidate in ranking.candidates]
        assert len(set(names)) == len(names) == min(count, 20)
    assert "matched" not in {catalog.rank(coat(stranger, 1, profile)).call for stranger in range(100, 104)}


def test_a_clear_match_ends_the_search_early_and_a_stranger_does_not():
    known, stranger = (index(count=30).inquire(coat(animal, 1)) for animal in (0, 100))
    assert 3 < len(known.evidence) < len(stranger.evidence)


def test_an_animal_enrolled_twice_is_no_clear_match():
    twice = reference_table(["again"], ["left"], [CoatMatcher("accurate", "side").describe(coat(0, 2))])
    ranking = (
        CoatMatcher("accurate", "side").index(pa.concat_tables([references("accurate", 30), twice])).rank(coat(0, 1))
    )
    assert ({one.individual for one in ranking.candidates[:2]}, ranking.call) == ({"0", "again"}, "review")


@pytest.mark.parametrize(
    "change",
    [
        lambda picture: cv2.resize(picture, None, fx=0.55, fy=1, interpolation=cv2.INTER_AREA),
        lambda picture: cv2.resize(picture, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA),
        lambda picture: cv2.GaussianBlur(picture, (0, 0), 2),
        lambda picture: picture[:, len(picture[0]) // 2 :],
        lambda picture: picture if picture.ndim == 2 else (picture[..., :1] // 6).repeat(3, axis=2),
    ],
    ids=["foreshortened", "small", "blurred", "half", "dark and grey"],
)
def test_a_match_survives(change):
    assert [index().rank(redrawn(coat(animal, 1), change)).candidates[0].individual for animal in range(3)] == list(
        "012"
    )


@both_profiles
@pytest.mark.parametrize("degrees", [37, 90, 200])
def test_a_view_from_above_may_be_turned_any_way(profile, degrees):
    def patched(animal):
        blotches = cv2.resize(np.random.default_rng(animal).random((12, 12)), (200, 200), interpolation=cv2.INTER_CUBIC)
        return np.where(blotches > 0.5, 220, 30).astype(np.uint8)[..., None].repeat(3, axis=2)

    matcher = CoatMatcher(profile, "top")
    features = [matcher.describe(Coat(patched(animal))) for animal in range(8)]
    turned = cv2.warpAffine(patched(3), cv2.getRotationMatrix2D((100, 100), degrees, 1), (200, 200))
    first = matcher.index(reference_table(list("01234567"), [None] * 8, features)).rank(Coat(turned)).candidates[0]
    assert first.individual == "3" and first.probability > 0.9


def test_a_mirrored_flank_is_not_a_match():
    assert index().rank(redrawn(coat(0, 0), lambda picture: picture[:, ::-1].copy())).call != "matched"


def test_a_wrongly_labelled_flank_is_still_found():
    assert index(count=30).rank(replace(coat(0, 1), side="right")).candidates[0].individual == "0"


@pytest.mark.parametrize(
    ("sides", "side", "could_be_new"),
    [
        (["left", "right", "left", None], "left", True),
        (["left", "right", "left", None], "right", False),
        (["left", "right", "left", None], None, False),
        (["left", "right", "left", "right"], None, True),
        ([None] * 4, "left", False),
    ],
)
def test_only_a_flank_that_every_individual_has_shown_could_be_new(sides, side, could_be_new):
    table = reference_table(list("aabb"), sides, references("fast", 4)["features"].to_pylist())
    inquiry = CoatMatcher("fast", "side").index(table).inquire(replace(coat(100, 1, "fast"), side=side))
    assert inquiry.could_be_new == could_be_new


@both_profiles
def test_excluded_individuals_are_as_good_as_absent(profile):
    query, catalog = coat(9, 1, profile), index(profile, 30)
    assert catalog.rank(query, {str(animal) for animal in range(8, 40)}) == index(profile, 8).rank(query)
    for nobody in catalog.rank(query, {str(animal) for animal in range(30)}), index(profile, 0).rank(query):
        assert (nobody.candidates, nobody.call) == ([], "new")


def test_an_individual_with_very_many_references_hides_no_other():
    features = references("fast", 8)["features"].to_pylist()
    table = reference_table(["0"] * 500 + list("1234567"), ["left"] * 507, features[:1] * 499 + features)
    ranking = CoatMatcher("fast", "side").index(table).rank(coat(0, 0, "fast"))
    assert (len(ranking.candidates), ranking.candidates[0].individual, ranking.call) == (8, "0", "matched")


def test_an_index_does_not_copy_the_features():
    table = pa.concat_tables([references("fast", 30)] * 50)
    before = psutil.Process().memory_info().rss
    catalog = CoatMatcher("fast", "side").index(table)
    assert psutil.Process().memory_info().rss - before < table.nbytes / 2
    assert catalog.rank(coat(2, 1, "fast")).candidates[0].individual == "2"


def test_threads_order_chunks_and_instruction_sets_change_nothing():
    table, queries = references("fast", 30), [coat(animal, 1, "fast") for animal in range(4)]
    expected = [index("fast", 30).rank(query) for query in queries]
    shuffled = CoatMatcher("fast", "side").index(pa.concat_tables([table[17:], table[:17]]))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shuffled.rank, queries * 3)) == expected * 3
    for form in isa.supported():
        with isa.forced(form):
            assert shuffled.rank(queries[0]) == expected[0]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(["accurate", "fast"]),
    st.sampled_from(["side", "top"]),
    st.lists(st.sampled_from([1, 2, 7, 60, 512]), min_size=2, max_size=2),
    st.sampled_from([1, 256]),
    st.sampled_from([None, 0, 0.01, 1]),
)
def test_any_crop_is_ranked_and_can_be_a_reference(profile, view, shape, greys, masked):
    random, matcher = np.random.default_rng(0), CoatMatcher(profile, view)
    mask = None if masked is None else 255 * (random.random((24, 32)) < masked).astype(np.uint8)
    crop = Coat(random.integers(0, greys, (*shape, 3), np.uint8), mask, side="left")
    ranking = index(profile, 8, view).rank(crop)
    assert (len(ranking.candidates), ranking.call) == (8, "review")
    alone = matcher.index(reference_table(["odd"], [None], [matcher.describe(crop)]))
    assert alone.rank(coat(0, 1, profile)).call == "review"
    assert all(np.isfinite(values).all() for values in matcher.correspondences(crop, crop))


@both_profiles
def test_correspondences_follow_a_known_cut(profile):
    whole, matcher = coat(0, 0, profile), CoatMatcher(profile, "side")
    height, width = whole.image.shape[:2]
    query, reference, strength = matcher.correspondences(redrawn(whole, lambda picture: picture[20:, 60:]), whole)
    misses = np.linalg.norm(query * [width - 60, height - 20] + [60, 20] - reference * [width, height], axis=1)
    assert len(misses) > 50 and np.percentile(misses, 90) < 4
    assert 0 < strength.min() <= strength.max() <= 1
    assert matcher.correspondences(coat(1, 0, profile), whole).strength.sum() < strength.sum() / 3


def test_profiles_and_views_have_their_own_versions():
    assert (
        len({CoatMatcher(profile, view).version for profile in ("accurate", "fast") for view in ("side", "top")}) == 4
    )


def test_cut_off_features_are_refused():
    cut_off = references("fast", 1)["features"][0].as_py()[:-9]
    with pytest.raises(WildprintError, match="damaged"):
        CoatMatcher("fast", "side").index(reference_table(["0"], [None], [cut_off]))


def test_real_zebras_without_a_model():
    needs.data("coats/zebra.csv")
    catalog = CoatMatcher("fast", "side").index(coat_tasks.catalog_of("zebra", "fast"))
    known = {row["individual"] for row in coat_tasks.rows_of("zebra", "gallery")}
    right = []
    for row in coat_tasks.rows_of("zebra", "query"):
        ranking = catalog.rank(coat_tasks.load(row["path"], "fast", "side"))
        is_right = ranking.candidates[0].individual == row["individual"]
        assert is_right or ranking.call == "review"
        right += [is_right] * (row["individual"] in known)
    assert np.mean(right) >= 0.9
