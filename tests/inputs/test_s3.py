import os

import numpy as np
import pytest
from moto.server import ThreadedMotoServer

from tests.inputs.made import photo
from wildprint.connectors.pictures import read_metadata
from wildprint.connectors.rgbd import read_capture, write_capture
from wildprint.connectors.sources import SourceUnreachable, list_source, media_file, read_bytes, s3
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.rgbd import Calibration, Capture


@pytest.fixture(scope="module")
def put():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in settings.items():
            patch.setenv(name, value)
        s3.client.cache_clear()
        s3.client().create_bucket(Bucket="traps")
        yield lambda key, data: s3.client().put_object(Bucket="traps", Key=key, Body=data)
    s3.client.cache_clear()
    server.stop()


def test_a_prefix_is_a_folder(put):
    for key in ("cam1/T1/a b+[é]*.jpg", "cam1/z.jpg", "cam1/.part/a.jpg", "cam1/Thumbs.db", "cam10/a.jpg"):
        put(key, photo())
    named, loose = list_source("s3://traps/cam1", enrolling=True)
    assert (named.path, named.labels[0].individual) == ("s3://traps/cam1/T1/a b+[é]*.jpg", "T1")
    assert [loose] == [media_file("s3://traps/cam1/z.jpg")] == list(list_source("s3://traps/cam1/z.jpg"))
    assert read_bytes(named.path) == photo()
    assert read_metadata(named.path).width == 320


def test_a_capture_with_its_companions(put, tmp_path):
    depth = np.full((48, 64), 600, np.float32)
    write_capture(tmp_path, "a", Capture(depth, Calibration(64, 48, 58, 58, 32, 24), np.zeros((48, 64, 3), np.uint8)))
    for path in tmp_path.iterdir():
        put(f"prints/{path.name}", path.read_bytes())
    (file,) = list_source("s3://traps/prints/")
    capture = read_capture(file.path, read_bytes(file.path))
    assert (capture.depth == 600).all() and capture.color.shape == (48, 64, 3)


def test_faults(put):
    put("big.jpg", bytes(2**20 + 1))
    with pytest.raises(UnusableFile, match="too large"):
        read_bytes("s3://traps/big.jpg", 2**20)
    with pytest.raises(FileNotFoundError):
        read_bytes("s3://traps/gone.jpg")
    assert media_file("s3://traps/gone.jpg").problem == "file not found"
    with pytest.raises(SourceUnreachable, match="NoSuchBucket"):
        list(list_source("s3://elsewhere/a"))
