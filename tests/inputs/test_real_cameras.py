"""Files as camera traps write them, against what ExifTool reads."""

import csv
from datetime import datetime

from tests import needs
from wildprint.connectors.pictures import open_picture, read_metadata
from wildprint.connectors.sources import list_source, read_bytes
from wildprint.schemas.records import WHOLE_PICTURE


def test_every_file_reads_as_listed(capfd):
    folder = needs.data("cameras")
    with (folder / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {file.path for file in list_source(str(folder))} == {str(folder / row["path"]) for row in rows}
    for row in rows:
        path = str(folder / row["path"])
        picture = open_picture(read_bytes(path), path)
        found = picture.metadata
        assert read_metadata(path) == found
        time = found.camera_time and f"{found.camera_time:%Y:%m:%d %H:%M:%S}"
        assert (time or "") == row["datetime_original"], path
        assert {found.make or "", found.model or ""} == {row["make"], row["model"]}, path
        if "RAPIDFIRE" not in row["model"]:  # ExifTool leaves these cameras' comments unparsed
            assert (found.serial or "") == row["serial_number"], path
            burst = "" if found.burst_index is None else f"{found.burst_index} of {found.burst_length}"
            assert burst == row["sequence"], path
        frames = picture.frames(200)
        assert max(picture.crop(frames[0].index, WHOLE_PICTURE, 64).shape) in range(51, 65)
    assert capfd.readouterr() == ("", "")


def test_rapidfire_comment():
    found = read_metadata(str(needs.data("cameras/ena24/49.jpg")))
    assert (found.serial, found.burst_index, found.burst_length) == ("RC33AB12104807", 3, 10)


def test_camtrapr_name_and_tags():
    found = read_metadata(str(needs.data("cameras/camtrapr/StationA__2009-04-23__00-07-00(1).JPG")))
    assert (found.station, found.individual, found.species) == ("StationA", "2", "Leopard Cat")
    assert (found.make, found.model) == ("CUDDEBACK", "G4")


def test_camtrap_dp_example():
    files = list(list_source(str(needs.data("cameras/camtrap-dp/example/datapackage.json"))))
    assert len(files) == 10
    assert {(file.camera, file.station, file.problem) for file in files} == {("315", "B_DM_val 4_'t WAD", None)}
    assert files[0].captured_at == datetime.fromisoformat("2021-04-11T20:43:09+01:00")
