"""Masks, flanks and the species gate, on simulated and real crops."""

import csv
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.locate.needs import model
from tests.needs import data
from wildprint.pipeline.locate.appraise import Appraiser, appraiser_for
from wildprint.pipeline.locate.screening import SpeciesGate, detail, unfit
from wildprint.pipeline.simulate.coats import photograph, simulated_coat


@pytest.fixture(scope="module")
def appraiser():
    model()
    return Appraiser("side")


def real(task, role, count):
    with data(f"coats/{task}.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["role"] == role][:count]
    return [(cv2.imread(str(data("coats") / row["path"]), cv2.IMREAD_COLOR_RGB), row["side"]) for row in rows]


@pytest.mark.parametrize("species", ["tiger", "zebra", "deer"])
@pytest.mark.parametrize("infrared", [False, True])
def test_the_mask_lies_on_the_animal(appraiser, species, infrared):
    truth = simulated_coat(3, 1, species=species)
    mask = appraiser.appraise(truth.image[..., [0, 0, 0]] if infrared else truth.image).mask
    found, true = cv2.resize(mask, truth.mask.shape[::-1]) > 127, truth.mask > 127
    assert (found & true).sum() / (found | true).sum() > 0.7


def test_a_mirrored_animal_shows_the_other_flank(appraiser):
    for image, side in real("nyala", "query", 6):
        assert appraiser.appraise(image).side == side
        assert appraiser.appraise(image[:, ::-1]).side == {"left": "right", "right": "left"}[side]


def test_a_back_has_no_flank(appraiser):
    assert appraiser.appraise(photograph(1, 0, species="zebra")).side == "left"
    assert Appraiser("top").appraise(photograph(1, 0, species="zebra")).side is None


def test_threads_and_order_change_nothing(appraiser):
    images = [photograph(animal, 0) for animal in range(4)]
    alone = [appraiser.appraise(image) for image in images]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(appraiser.appraise, images[::-1]))[::-1]
    for one, other in zip(alone, together, strict=True):
        assert np.array_equal(one.mask, other.mask) and np.array_equal(one.embedding, other.embedding)


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 900, 3), (900, 3, 3)])
def test_a_blank_sliver_is_appraised_and_unfit(appraiser, shape):
    coat = appraiser.appraise(np.zeros(shape, np.uint8))
    assert np.linalg.norm(coat.embedding) == pytest.approx(1)
    assert unfit(detail(coat.image), 500, 500) == "too blurred"


def test_five_tigers_teach_the_gate(appraiser):
    def embeddings(task, role, count):
        return np.array([appraiser.appraise(image).embedding for image, _ in real(task, role, count)])

    gate = SpeciesGate(embeddings("tiger", "gallery", 5), "side")
    assert sum(map(gate.admits, embeddings("tiger", "query", 10))) >= 9
    others = np.vstack([embeddings(task, "query", 12) for task in ("zebra", "nyala", "cattle")])
    assert sum(map(gate.admits, others)) <= 0.1 * len(others)


@given(st.integers(1, 50), st.integers(0, 99))
def test_whatever_was_confirmed_is_admitted_and_a_stranger_is_not(count, seed):
    random = np.random.default_rng(seed)
    usual = random.normal(size=384) + 0.5 * random.normal(size=(count + 2, 384))
    *confirmed, stranger = np.vstack([usual, random.normal(size=(2, 384))]).astype(np.float32)
    confirmed /= np.linalg.norm(confirmed, axis=1, keepdims=True)
    gate = SpeciesGate(confirmed, "side")
    assert all(map(gate.admits, confirmed))
    assert not gate.admits(stranger / np.linalg.norm(stranger))


def test_nothing_is_set_aside_without_a_catalog_or_a_model():
    assert SpeciesGate(np.empty((0, 384), np.float32), "side").admits(np.eye(384, dtype=np.float32)[0])
    plain = appraiser_for("fast", "side").appraise(photograph(1, 0))
    assert SpeciesGate(np.eye(384, dtype=np.float32)[:1], "side").admits(plain.embedding)


@pytest.mark.parametrize("species", ["tiger", "deer"])
def test_only_small_or_blurred_pictures_are_unfit(species):
    image = photograph(1, 0, species=species)
    assert unfit(detail(image), 400, 250) is None
    assert unfit(detail(image // 6), 400, 250) is None
    assert unfit(detail(image), 40, 25) == "too small"
    assert unfit(detail(cv2.GaussianBlur(image, (0, 0), 14)), 400, 250) == "too blurred"
