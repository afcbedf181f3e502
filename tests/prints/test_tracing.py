from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.prints.made import index_of, mark, outline_error
from wildprint.native.closed_path import CANDIDATES, closed_path
from wildprint.pipeline.prints import Levelled, PrintModel, level, trace, train_print_model
from wildprint.pipeline.prints.curves import area, menger_curvature, rays, spline, to_xy
from wildprint.pipeline.prints.measuring import measure
from wildprint.pipeline.simulate.prints import simulate_foot, simulate_print


def traced_with(model, capture, side=None):
    return trace(level(capture, model), model, side)


@pytest.mark.parametrize("seed", range(5))
def test_outlines_follow_the_print_at_any_turn(model, seed):
    made = simulate_print(simulate_foot(seed), seed, turn_degrees=180)
    traced = traced_with(model, made.capture)
    corners = np.concatenate(list(made.outlines.values())) / (640, 480)
    assert outline_error(made, traced) < 1
    assert not traced.poor
    assert traced.box == pytest.approx((*corners.min(axis=0), *np.ptp(corners, axis=0)), abs=0.012)


@pytest.mark.parametrize("color", ["none", "unrelated", "black"])
def test_depth_alone_is_enough(model, color):
    made = simulate_print(simulate_foot(7), 7)
    pictures = {"none": None, "unrelated": simulate_print(None, 8).capture.color, "black": 0 * made.capture.color}
    assert outline_error(made, traced_with(model, replace(made.capture, color=pictures[color]))) < 1


@pytest.mark.parametrize("foot", [{"toes": 5, "size": 1.3}, {"size": 0.55}, {"toes": 3}, {"toes": 2, "pad": False}])
def test_other_species_are_learned(tmp_path, foot):
    model = train_print_model(mark(tmp_path, 5, **foot))
    made = simulate_print(simulate_foot(1, **foot), 1)
    traced = traced_with(model, made.capture)
    assert [outline.part for outline in traced.outlines] == list(made.outlines)
    assert outline_error(made, traced) < 1


def test_a_print_of_unknown_side_is_traced_as_the_foot_that_fits(tmp_path, model):
    five = train_print_model(mark(tmp_path, 5, toes=5))
    both = PrintModel({"left-hind": model.feet[None], "left-front": five.feet[None]})
    for toes in (4, 5):
        capture = simulate_print(simulate_foot(2, toes), 2).capture
        assert len(traced_with(both, capture).outlines) == toes + 1
    assert len(traced_with(both, capture, "left-hind").outlines) == 5


def test_a_missing_toe_makes_a_poor_trace(model):
    foot = simulate_foot(3)
    del foot["toe2"]
    assert "toe" in traced_with(model, simulate_print(foot, 3).capture).doubt


def test_an_unmeasured_toe_makes_a_poor_trace(model):
    made = simulate_print(simulate_foot(3), 3)
    u, v = made.outlines["toe4"].mean(axis=0).astype(int)
    made.capture.depth[v - 20 : v + 20, u : u + 20] = 0
    assert traced_with(model, made.capture).doubt == "toe4 is partly unmeasured"


def test_a_stored_model_and_print_trace_as_the_originals(model, marked_csv):
    levelled = level(simulate_print(simulate_foot(4), 4).capture, model)
    stored = PrintModel.from_bytes(model.to_bytes())
    assert stored.version == model.version == train_print_model(marked_csv).version
    assert trace(levelled, stored).measurements == trace(levelled, model).measurements
    again = trace(Levelled.from_bytes(levelled.to_bytes()), stored).measurements
    assert again == pytest.approx(trace(levelled, model).measurements, rel=0.02, abs=1)


def test_animals_are_named_from_their_captures(model):
    def measurements(animal, step):
        return traced_with(model, simulate_print(simulate_foot(animal), 10 * animal + step).capture).measurements

    steps = [(animal, step) for animal in range(6) for step in range(3)]
    index = index_of(
        [{"reference_id": f"{a}/{s}", "individual": str(a), "measurements": measurements(a, s)} for a, s in steps]
    )
    rankings = [index.rank(measurements(animal, 3)) for animal in range(8)]
    assert [ranking.candidates[0].individual for ranking in rankings[:6]] == list("012345")
    assert sum(ranking.call == "matched" for ranking in rankings[:6]) >= 4
    assert "matched" not in [ranking.call for ranking in rankings[6:]]


@given(st.integers(0, 99), st.floats(-np.pi, np.pi), st.complex_numbers(max_magnitude=100))
def test_measurements_do_not_depend_on_place_or_turn(seed, angle, shift):
    foot = simulate_foot(seed)
    moved = {part: shift + outline * np.exp(1j * angle) for part, outline in foot.items()}
    assert measure(moved) == pytest.approx(measure(foot), abs=1e-6)


def test_measurements_of_a_drawn_foot():
    oval = 10 * rays(96).real + 12j * rays(96).imag
    found = measure({"toe1": -30 - 40j + oval * np.exp(-0.2j), "toe2": 30 - 40j + oval, "pad": 20 * rays(96)})
    expected = {"toe1_to_toe2_mm": 60, "toe1_to_pad_mm": 50, "toe2_length_mm": 24, "toe2_width_mm": 20}
    expected |= {"toe1_angle_deg": -11.46, "toe2_bearing_deg": 36.87, "pad_area_mm2": 1256.6, "print_length_mm": 72}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.01)


def test_a_spline_through_uneven_marks_of_a_circle_is_that_circle():
    circle = spline(10 * np.exp(1j * np.array([0, 0.3, 1.2, 2, 2.2, 3.1, 4, 4.9, 5.6, 0])))
    assert area(circle) == pytest.approx(100 * np.pi, rel=0.01)
    assert menger_curvature(circle[::12]) == pytest.approx(0.1, rel=0.1)


def test_the_shortest_path_keeps_its_shape_against_a_cheap_outlier():
    circle = 20 * rays(8)
    candidates = circle[:, None] * np.linspace(1, 1.9, CANDIDATES)
    costs = np.ones(candidates.shape)
    costs[3, -1] = 0
    length = abs(circle[1] - circle[0])
    chosen, cost = closed_path(to_xy(candidates), costs, np.tile([length, 1, 1 / 20, 100], (8, 1)))
    assert (chosen.tolist(), cost) == ([0] * 8, pytest.approx(8))
    assert closed_path(to_xy(candidates), costs, np.tile([length, 0, 1 / 20, 0], (8, 1)))[1] == pytest.approx(7)
    with pytest.raises(ValueError, match="candidates"):
        closed_path(to_xy(candidates[:, 1:]), costs[:, 1:], np.zeros((8, 4)))
