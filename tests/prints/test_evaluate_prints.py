import cv2
import pytest

from tests.prints.made import mark, measured
from wildprint.connectors.rgbd import write_capture
from wildprint.pipeline.evaluate.prints import evaluate_prints, recognises
from wildprint.pipeline.evaluate.prints_ranking import tabled_prints
from wildprint.pipeline.simulate.prints import simulate_foot, simulate_print
from wildprint.schemas.errors import WildprintError


def table_of(folder, rows):
    lines = [",".join(map(str, [name, trail, *values.values()])) for name, trail, values in rows]
    (folder / "table.csv").write_text("\n".join([",".join(["animal", "trail", *rows[0][2]]), *lines]))
    return folder / "table.csv"


def test_outline_errors_are_given_by_method_and_part_and_drawn(tmp_path):
    [table] = evaluate_prints(mark(tmp_path, 4), tmp_path / "drawn")
    errors = {row["method"]: row for row in table.to_pylist()}
    whole = {method: row["whole print (px)"] for method, row in errors.items()}
    assert whole["aligned, refined"] == min(whole.values()) < 1
    assert whole["aligned, refined"] < whole["aligned, not refined"]
    assert max(whole["graph cut"], whole["level set"]) < 4
    assert errors["not aligned, refined"]["toe1 (px)"] == errors["aligned, refined"]["toe1 (px)"]
    assert [cv2.imread(str(file)).shape for file in (tmp_path / "drawn").iterdir()] == [(1200, 1800, 3)] * 4


def test_a_trail_is_never_its_own_reference(tmp_path):
    sound = [(f"a{n}", trail, measured(n, 1 + step)) for n in range(6) for step, trail in enumerate("AABB")]
    mislabelled = [("a0", "C", measured(50, step)) for step in (1, 2)]
    left_out = [("a9", "A", measured(9, 1)), ("a1", "", measured(1, 9))]
    path = table_of(tmp_path, sound + mislabelled + left_out)
    prints, trails = evaluate_prints(path)[0].to_pylist()
    assert recognises(path)
    assert (prints["known"], trails["known"], trails["strangers"]) == (26, 13, 14)
    assert trails["top-5 (%)"] >= trails["top-1 (%)"] == pytest.approx(100 * 12 / 13, abs=0.1)


def test_halves_stand_in_for_trails(tmp_path):
    prints = tabled_prints(table_of(tmp_path, [("a", "", measured(0, step)) for step in range(5)]))
    assert [one.trail for one in prints] == ["first"] * 2 + ["second"] * 3


def test_a_capture_without_a_print_counts_as_a_miss(tmp_path, model):
    steps = [(n, simulate_foot(n)) for n in (0, 0, 1, 1, 2, 2)] + [(2, None)]
    files = [write_capture(tmp_path, str(k), simulate_print(foot, k).capture) for k, (_, foot) in enumerate(steps)]
    listing = tmp_path / "known.csv"
    listing.write_text(
        "path,individual\n" + "\n".join(f"{file},a{n}" for file, (n, _) in zip(files, steps, strict=True))
    )
    assert recognises(listing)
    assert evaluate_prints(listing, model=model)[0]["top-1 (%)"][0].as_py() == pytest.approx(100 * 6 / 7, abs=0.1)
    with pytest.raises(WildprintError, match="--outlines"):
        evaluate_prints(listing)
