from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.simulate.coats import simulated_coat
from wildprint.pipeline.stripecodes.code import stripe_code, stripe_strings
from wildprint.pipeline.stripecodes.flank import cut, find_flank
from wildprint.pipeline.stripecodes.heat_map import heat_map
from wildprint.pipeline.stripecodes.matcher import StripeCodeMatcher
from wildprint.schemas.records import Box


def zebra(animal, shot, side="left"):
    return simulated_coat(animal, shot, side, species="zebra")


def index_of(coats, flank=None):
    matcher = StripeCodeMatcher()
    columns = {
        "reference_id": [f"r{number}" for number in range(len(coats))],
        "individual": [name for name, _ in coats],
        "side": [coat.side for _, coat in coats],
        "features": [matcher.describe(coat, flank) for _, coat in coats],
    }
    return matcher.index(pa.table(columns))


@pytest.fixture(scope="module")
def index():
    return index_of([(f"z{animal}", zebra(animal, shot)) for animal in range(12) for shot in (0, 1)])


@pytest.mark.parametrize(("colours", "palette"), [(2, [20, 230]), (3, [(20, 20, 20), (200, 110, 40), (240, 240, 240)])])
def test_a_code_reads_the_painted_runs_under_any_exposure(colours, palette):
    runs, lengths = np.arange(6) % colours, np.array([32, 64, 48, 16, 48, 48])
    row = np.array(palette).reshape(colours, -1)[np.repeat(runs, lengths)]
    for exposure in (1, 0.4):
        code = stripe_code(np.broadcast_to(row * exposure, (40, 256, 3)).astype(np.uint8), colours=colours)
        assert code.shape == (10, 256)
        assert (code == np.repeat(runs, lengths)).mean() > 0.97


def test_narrow_stripes_on_a_clean_coat_are_kept():
    flank = np.full((40, 256, 3), 200, np.uint8)
    flank[:, 20::40] = 0
    assert stripe_strings(stripe_code(flank)).runs.tolist() == [12] * 10


@pytest.mark.parametrize("masked", [True, False])
@pytest.mark.parametrize("species", ["zebra", "tiger"])
def test_the_flank_box_lies_on_the_trunk(masked, species):
    for shot in range(3):
        coat = simulated_coat(1, shot, species=species)
        box = find_flank(coat if masked else Coat(coat.image))
        assert cut(coat.mask, box).mean() > 0.8 * 255
        assert box.w > 0.25


def test_known_animals_come_first_and_strangers_are_never_matched(index):
    known = [index.rank(zebra(animal, 2)) for animal in range(12)]
    assert [ranking.candidates[0].individual for ranking in known] == [f"z{animal}" for animal in range(12)]
    assert sum(ranking.call == "matched" for ranking in known) >= 9
    assert all(len(ranking.candidates) == 12 for ranking in known)
    assert all(sum(candidate.probability for candidate in ranking.candidates) < 1 for ranking in known)
    assert {index.rank(zebra(animal, 0)).call for animal in range(20, 40)} == {"review"}


def test_an_excluded_individual_is_passed_over(index):
    assert index.rank(zebra(0, 0)).candidates[0].reference_id == "r0"
    others = {candidate.individual for candidate in index.rank(zebra(0, 0), exclude={"z0"}).candidates}
    assert others == {f"z{animal}" for animal in range(1, 12)}


def test_the_other_flank_is_no_candidate_and_proves_nothing(index):
    ranking = index.rank(zebra(0, 0, "right"))
    assert (ranking.candidates, ranking.call) == ([], "review")
    assert index.rank(replace(zebra(0, 0), side=None)).call == "matched"


def test_every_animal_is_new_to_an_empty_catalog():
    assert index_of([]).rank(zebra(0, 0)).call == "new"


def test_a_given_flank_box_is_all_that_counts():
    box, coat = Box(0.4, 0.35, 0.3, 0.2), zebra(0, 0)
    blanked = np.zeros_like(coat.image)
    cut(blanked, box)[:] = cut(coat.image, box)
    assert index_of([("z0", coat)], box).rank(Coat(blanked), flank=box).call == "matched"


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 2), (200, 300)])
def test_a_blank_picture_matches_nothing_not_even_itself(shape):
    blank = Coat(np.full((*shape, 3), 90, np.uint8))
    assert index_of([("blank", blank)]).rank(blank).call == "review"
    assert heat_map(blank, zebra(0, 0))[0].shape == blank.image.shape


def test_the_heat_map_is_brightest_for_the_same_animal():
    def bright_red(reference):
        return [(picture == (255, 40, 30)).all(axis=2).sum() for picture in heat_map(zebra(0, 0), reference)]

    assert min(bright_red(zebra(0, 1))) > 1.5 * max(bright_red(zebra(1, 1)))
