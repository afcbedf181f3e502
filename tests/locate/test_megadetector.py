"""Users' MegaDetector files, as ONNX graphs with each generation's shapes and fixed answers."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from wildprint.pipeline.locate.finder import Finder
from wildprint.schemas.errors import WildprintError

# Centre, size, confidence and class in a 640-pixel square, where a 2:1 frame fills rows 160 to 480.
PROPOSALS = np.array(
    [
        [160, 320, 160, 160, 0.9, 0],
        [165, 322, 160, 160, 0.7, 0],  # the same animal
        [400, 240, 64, 160, 0.8, 1],
        [560, 440, 160, 80, 0.3, 2],
        [320, 400, 50, 50, 0.1, 0],
    ],
    np.float32,
)
CENTRES, SIZES = PROPOSALS[:, :2], PROPOSALS[:, 2:4]
SCORES = np.eye(3)[PROPOSALS[:, 5].astype(int)] * PROPOSALS[:, 4:5]
LAYOUTS = {
    "v5": np.c_[CENTRES, SIZES, np.full(5, 0.95), SCORES / 0.95],
    "yolov9": np.c_[CENTRES, SIZES, SCORES].T,
    "yolov10": np.c_[CENTRES - SIZES / 2, CENTRES + SIZES / 2, PROPOSALS[:, 4:]],
}


def exported(folder, output, shape=(1, 3, 640, 640), kind=TensorProto.FLOAT):
    answer = helper.make_node("Constant", [], ["output0"], value=numpy_helper.from_array(np.float32(output)[None]))
    inputs = [helper.make_tensor_value_info("images", kind, shape)]
    graph = helper.make_graph([answer], "detector", inputs, [helper.make_tensor_value_info("output0", 1, None)])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), folder / "md.onnx")
    return folder / "md.onnx"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", [TensorProto.FLOAT, TensorProto.FLOAT16])
def test_animals_are_found_and_people_and_vehicles_are_private(tmp_path, layout, kind):
    finder = Finder("fast", "side", detector=exported(tmp_path, LAYOUTS[layout], kind=kind))
    found = finder.find(np.zeros((500, 1000, 3), np.uint8), [])
    ((box, confidence),) = found.animals
    assert (*box, confidence) == pytest.approx((0.125, 0.25, 0.25, 0.5, 0.9))
    np.testing.assert_allclose(found.private_boxes, [(0.575, 0, 0.1, 0.5), (0.75, 0.75, 0.25, 0.25)], atol=1e-6)
    assert found.settled and finder.frame_side == 640


def test_an_export_of_any_size_is_run_at_the_size_it_was_trained_on(tmp_path):
    detector = exported(tmp_path, LAYOUTS["v5"], ("batch", 3, "height", "width"))
    assert Finder("accurate", "side", detector=detector).frame_side == 1280


@pytest.mark.parametrize("output", [np.ones((84, 100)), np.full((300, 7), 0.5), np.full((300, 6), 0.5), np.ones(9)])
def test_another_network_is_refused(tmp_path, output):
    with pytest.raises(WildprintError, match=r"md\.onnx is not an ONNX export of MegaDetector"):
        Finder("fast", "side", detector=exported(tmp_path, output))


@pytest.mark.parametrize("content", [None, b"PK\x03\x04 a PyTorch checkpoint"])
def test_a_missing_or_other_file_gets_one_line(tmp_path, content):
    if content:
        (tmp_path / "md.pt").write_bytes(content)
    with pytest.raises(WildprintError, match=r"^[^\n]*md\.pt is not an ONNX export[^\n]*$"):
        Finder("fast", "side", detector=tmp_path / "md.pt")
