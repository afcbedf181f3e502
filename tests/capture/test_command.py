import os
import signal
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from tests import needs
from wildprint.commands.capture import capture
from wildprint.connectors.rgbd import read_capture
from wildprint.connectors.sources import list_source, read_bytes
from wildprint.schemas.errors import WildprintError

# Python leaves SIGINT ignored where its parent did, as a background job's is.
COMMAND = [
    sys.executable,
    "-c",
    "import signal, typer; from wildprint.commands.capture import capture; "
    "signal.signal(signal.SIGINT, signal.default_int_handler); typer.run(capture)",
]


def saved(folder):
    return [read_capture(file.path, read_bytes(file.path)) for file in list_source(str(folder))]


def test_it_waits_for_the_sensor_then_saves_a_print(show, paw, tmp_path, capsys):
    show(paw.depth, paw.color)
    (tmp_path / "unplugged").touch()
    threading.Timer(1.0, (tmp_path / "unplugged").unlink).start()

    capture(tmp_path / "out", trail="river 3", foot="Hind Left", count=1, driver="freenect", wait=30)

    (one,) = saved(tmp_path / "out")
    np.testing.assert_allclose(one.depth, paw.depth, atol=0.06)
    assert (one.trail, one.foot, one.color.shape) == ("river 3", "left-hind", (480, 640, 3))
    assert one.captured_at.tzinfo is not None
    out, err = capsys.readouterr()
    assert Path(out.strip()).is_file()
    assert "Hold still" in err and "1 print saved" in err


def test_it_gives_up_on_a_sensor_that_stays_away(show, tmp_path):
    (tmp_path / "unplugged").touch()
    with pytest.raises(WildprintError, match="no Kinect found; check its USB cable"):
        capture(tmp_path / "out", driver="freenect2", wait=0)


def test_ctrl_c_ends_it_cleanly(show, paw, tmp_path):
    show(paw.depth, paw.color)
    stand_ins = {"PYTHONPATH": str(Path(__file__).parent / "stand_ins")}
    with subprocess.Popen(
        [*COMMAND, tmp_path / "out", "--driver", "freenect"],
        env=os.environ | stand_ins,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        assert process.stdout.readline().endswith(".depth.png\n")
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        said = process.communicate(timeout=30)[1]
    assert (process.returncode, said.splitlines()[-1]) == (0, f"1 print saved in {tmp_path / 'out'}")
    assert (tmp_path / "stopped").exists()


def test_a_folder_that_cannot_be_made(show, paw, tmp_path):
    show(paw.depth, paw.color)
    with pytest.raises(WildprintError, match="cannot save captures in"):
        capture(tmp_path / "depth.npy" / "out", driver="freenect")


def test_kinect_v1_through_fakenect(paw, tmp_path):
    needs.program("fakenect")
    if not find_spec("freenect"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the freenect binding is not installed")
    fake = next(Path("/usr/lib").glob("*/fakenect/libfreenect.so.0.5"))
    # What fakenect-record writes: little-endian frames under one-line headers, and an index named by their times.
    disparity = np.where(paw.depth > 0, (3.3309495161 - 1000 / paw.depth.clip(1)) / 0.0030711016, 2047)
    (tmp_path / "frame").write_bytes(b"P5 640 480 65535\n" + disparity.round().astype("<u2").tobytes())
    names = [f"d-{1000 + number / 30:f}-{number}.pgm" for number in range(900)]
    for name in names:
        (tmp_path / name).symlink_to("frame")
    (tmp_path / "INDEX.txt").write_text("\n".join(names) + "\n")
    replay = {"FAKENECT_PATH": str(tmp_path), "LD_PRELOAD": f"{fake} {fake.parent.parent / fake.name}"}

    arguments = [tmp_path / "out", "--count", "1", "--driver", "freenect", "--wait", "0"]
    subprocess.run([*COMMAND, *arguments], env=os.environ | replay, check=True, timeout=60)

    (one,) = saved(tmp_path / "out")
    np.testing.assert_allclose(one.depth, paw.depth, atol=1)
    assert one.calibration == paw.calibration
