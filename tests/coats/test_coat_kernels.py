"""Each kernel against a plain statement of what it computes. tests/native compares their forms with each other."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildprint.native import agreement, search
from wildprint.native.descriptors import DIMS, LENGTH, RAW_DIMS, Projection, orientation_cells
from wildprint.native.inverted_file import InvertedFile
from wildprint.native.nearby import nearby
from wildprint.native.warp import PROFILES, warp_picture
from wildprint.native.warp_fit import TERMS, fit_warp

random = np.random.default_rng(0)


def descriptors(count, random=random):
    return random.integers(128 - 63, 128 + 64, (count, DIMS), np.uint8)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 140), st.lists(st.integers(1, 30), min_size=1, max_size=4), st.integers(0, 99))
def test_search_finds_the_greatest_inner_product(count, sizes, seed):
    random = np.random.default_rng(seed)
    queries, sets = descriptors(count, random), [descriptors(size, random) for size in sizes]
    for best, rows in zip(search.DescriptorSets(sets).search(queries), sets, strict=True):
        products = (queries - 128.0) @ (rows - 128.0).T
        assert np.allclose(search.cosines(best), products.max(axis=1) / LENGTH**2)
        assert (products[np.arange(count), search.rows(best)] == products.max(axis=1)).all()


@pytest.mark.parametrize("eighths", range(8))
def test_a_slope_falls_in_the_orientation_that_it_points_to(eighths):
    down, across = np.mgrid[-10:10, -10:10]
    slope = round(np.cos(eighths * np.pi / 4)) * across + round(np.sin(eighths * np.pi / 4)) * down
    cell = orientation_cells((128 + 3 * slope).astype(np.uint8), 4)[2, 2]
    assert np.flatnonzero(cell).tolist() == [eighths]


def test_a_descriptor_is_the_normalised_projection_of_its_cells():
    matrix, cells = (
        random.normal(size=(RAW_DIMS, DIMS)).astype(np.float32),
        random.integers(0, 128, (6, 7, 8), np.uint8),
    )
    projected = cells[2:6, 1:5].ravel() @ matrix
    found = Projection(matrix).describe(cells, np.array([2 * 7 + 1], np.int32))[0] - 128.0
    assert np.abs(found - (LENGTH * projected / np.linalg.norm(projected)).clip(-63, 63)).max() < 1.5


def test_nearby_finds_a_shift_within_its_radius_and_no_further():
    grid = descriptors(9 * 11)
    query, place = grid[[6 * 11 + 3]], np.array([4 * 11 + 4], np.int32)
    shifts, cosines = nearby(query, place, grid, 11, 2)
    assert np.abs(shifts - [-1, 2]).max() < 0.2
    assert nearby(query, place, grid, 11, 1)[1] < cosines / 2


def test_only_matches_that_move_together_support_each_other():
    points = random.uniform(0, 100, (2, 40))
    landings = np.array([[0, -2], [1, 0]]) @ points + 7
    landings[:, 30:] = random.uniform(500, 5000, (2, 10))
    matches = np.vstack([points, landings, np.tile([[0], [-2], [1], [0], [1]], 40)], dtype=np.float32)
    support = agreement.support(matches, agreement.Neighbourhood(0, 200, 2, 0.1))
    assert np.allclose(support, [29] * 30 + [0] * 10, atol=1e-3)


def test_the_warp_is_fitted_through_false_matches():
    basis, truth = random.normal(size=(400, TERMS)).astype(np.float32), random.normal(size=(2, TERMS))
    targets = (basis @ truth.T).astype(np.float32)
    targets[:100] += random.normal(0, 60, (100, 2))
    nothing, tolerances = np.zeros((2, TERMS), np.float32), np.outer([20, 5, 2, 1], np.ones(400)).astype(np.float32)
    stiffness = np.full(TERMS, 0.01, np.float32)
    warp, misses = fit_warp(basis, targets, np.ones(400, np.float32), tolerances, stiffness, nothing, nothing)
    assert np.abs(warp - truth).max() < 0.02
    assert misses[100:].max() < 0.1 < np.median(misses[:100])


def test_warping_agrees_with_opencv():
    grey = cv2.GaussianBlur(random.integers(0, 256, (30, 40), np.uint8), (0, 0), 1)
    factors, profiles = random.uniform(-2, 8, (2, 9, PROFILES)).astype("f4"), random.random((PROFILES, 37), "f4")
    expected = cv2.remap(grey, *(factors @ profiles), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    assert np.abs(warp_picture(grey, factors, profiles).astype(int) - expected).max() <= 1


def test_a_vote_is_shared_by_each_owners_nearest_signature():
    words = [np.array(own, np.uint16) for own in ([1, 1], [1, 0], [1])]
    signatures = [np.array(own, np.uint64) for own in ([0b1, 0b0], [0b1, 0b0], [0b111])]
    file = InvertedFile(words, signatures, 2)
    votes = file.votes(np.array([1], np.int32), np.zeros(1, np.uint64), np.array([4, 2], np.float32), abstention=0.5)
    assert votes.tolist() == [4 / 8, 2 / 8, 0]


def test_each_of_many_owners_is_found_by_its_own_signatures():
    words, signatures = random.integers(0, 7, (700, 3), np.uint16), random.integers(0, 2**63, (700, 3), np.uint64)
    file = InvertedFile(list(words), list(signatures), 7)
    for owner in 0, 255, 256, 699:
        votes = file.votes(words[owner].astype(np.int32), signatures[owner], np.ones(1, np.float32), 1e-9)
        assert np.flatnonzero(votes).tolist() == [owner] and votes[owner] == pytest.approx(3)


@pytest.mark.parametrize(
    "overrun",
    [
        lambda: search.DescriptorSets([descriptors(search.MAX_ROWS + 1)]),
        lambda: search.DescriptorSets([descriptors(8)[::2]]),
        lambda: orientation_cells(np.zeros((4, 2000), np.uint8), 4),
        lambda: Projection(np.ones((RAW_DIMS, DIMS))).describe(np.zeros((4, 4, 8), np.uint8), np.ones(1, np.int32)),
        lambda: nearby(descriptors(1), np.array([12], np.int32), descriptors(12), 4, 1),
        lambda: nearby(descriptors(1), np.array([0], np.int32), descriptors(12), 4, 8),
        lambda: warp_picture(
            np.zeros((1, 5), np.uint8), np.zeros((2, 3, PROFILES), "f4"), np.zeros((PROFILES, 3), "f4")
        ),
        lambda: agreement.support(np.zeros((8, 3), np.float32), agreement.Neighbourhood(0, 1, 1, 1)),
    ],
)
def test_what_would_overrun_is_refused(overrun):
    with pytest.raises(ValueError):
        overrun()
