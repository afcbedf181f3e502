import json
import shutil

import numpy as np
import pytest

from wildprint.connectors.outlines import is_marked_outlines, read_outlines, write_outlines
from wildprint.pipeline.prints import train_print_model
from wildprint.pipeline.prints.curves import spline, to_points, to_xy
from wildprint.schemas.errors import WildprintError


def test_a_spreadsheet_s_spelling_gives_the_same_marks(marked_csv):
    header, *rows = marked_csv.read_text().splitlines()
    typed = [row.replace(",", ";").replace("toe", "Toe ").replace("pad", "Heel pad") for row in reversed(rows)]
    copy = marked_csv.with_name("typed.csv")
    copy.write_text("\n".join(["Marked in May", "", header.upper().replace(",", ";"), *typed, ";;;;"]))
    first, second = ({one.path: one.marks for one in read_outlines(path)} for path in (marked_csv, copy))
    np.testing.assert_equal(second, first)


def test_labelme_polygons_of_any_start_direction_and_count_give_the_same_model(marked_csv, model, tmp_path):
    folder = shutil.copytree(marked_csv.parent, tmp_path / "labelled")
    for n, marked in enumerate(read_outlines(marked_csv)):
        shapes = [
            {"label": part.title(), "points": to_xy(np.roll(spline(to_points(uv)), 17 * n)[:: (-1) ** n * 6]).tolist()}
            for part, uv in marked.marks.items()
        ]
        note = {"label": "twig", "points": [[1, 2]], "shape_type": "point"}
        document = {"flags": {"Left hind": True}, "shapes": [*shapes, note], "imagePath": f"m{n}.color.jpg"}
        (folder / f"m{n}.color.json").write_text(json.dumps(document | {"imageWidth": 640, "imageHeight": 480}))
    assert is_marked_outlines(folder)
    assert not is_marked_outlines(marked_csv.parent)
    for part, expected in zip(train_print_model(folder).feet["left-hind"].parts, model.feet[None].parts, strict=True):
        assert (part.name, part.radii) == (expected.name, pytest.approx(expected.radii, abs=0.1))

    (folder / "m7.color.json").write_text(json.dumps(document | {"imageWidth": 1280, "imageHeight": 960}))
    with pytest.raises(WildprintError, match="unlike the picture that was marked"):
        train_print_model(folder)


def test_a_side_column_gives_each_foot_its_model(marked_csv):
    header, *rows = marked_csv.read_text().splitlines()
    sided = marked_csv.with_name("sided.csv")
    sided.write_text("\n".join([f"{header},foot", *(f"{row},{'LH' if row < 'm5' else 'RH'}" for row in rows)]))
    assert {side: foot.prints for side, foot in train_print_model(sided).feet.items()} == {
        "left-hind": 5,
        "right-hind": 3,
    }


MISTAKES = {
    "differs from the other prints in toe4": lambda marks: {part: uv for part, uv in marks.items() if part != "toe4"},
    "mark 4 to 500 points round pad": lambda marks: marks | {"pad": marks["pad"][:3]},
    "lie outside it": lambda marks: {part: 3 * uv for part, uv in marks.items()},
    "do not go round a hollow": lambda marks: marks | {"toe1": marks["toe1"][[0, 4, 1, 5, 2, 6, 3, 7]]},
    "is marked inside": lambda marks: marks | {"toe1": marks["toe2"]},
    "number the toes in the same order": lambda marks: marks | {f"toe{n}": marks[f"toe{5 - n}"] for n in range(1, 5)},
}


@pytest.mark.parametrize("message", MISTAKES)
def test_wrong_marks_are_refused_with_the_file_and_the_cause(marked_csv, tmp_path, message):
    prints = {one.path: one.marks for one in read_outlines(marked_csv)[:5]}
    wrong = list(prints)[2]
    write_outlines(tmp_path / "wrong.csv", prints | {wrong: MISTAKES[message](prints[wrong])})
    with pytest.raises(WildprintError, match=message) as refusal:
        train_print_model(tmp_path / "wrong.csv")
    assert wrong in str(refusal.value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[:1], "holds no marked outlines"),
        (lambda lines: lines[: 1 + 2 * 48], "marks 2 prints"),
        (lambda lines: [*lines, "m0.depth.png,pad,3,1,1"], "line 386: point 3 of pad is marked twice"),
        (lambda lines: [*lines, "m0.depth.png,pad,30,,1"], "line 386: a point needs"),
        (lambda lines: [line.replace("m3.", "gone.") for line in lines], "gone.depth.png"),
    ],
)
def test_a_faulty_table_is_refused(marked_csv, change, message):
    faulty = marked_csv.with_name("faulty.csv")
    faulty.write_text("\n".join(change(marked_csv.read_text().splitlines())))
    with pytest.raises(WildprintError, match=message):
        train_print_model(faulty)
