import json
import os
from datetime import datetime

import pytest

from tests.inputs.made import photo
from wildprint.connectors.sources import kind_of, list_source, media_file, read_bytes
from wildprint.schemas.errors import UnusableFile, WildprintError
from wildprint.schemas.records import WHOLE_PICTURE, Box, Label


def make(folder, *names, data=b"x"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def listed(source, **options):
    return list(list_source(str(source), **options))


def listing(folder, text):
    (folder / "list.csv").write_text(text)
    return listed(folder / "list.csv")


def test_odd_names_are_read_and_junk_is_passed_over(tmp_path):
    wanted = ["b.Mp4", "c.depth.png", 'Río [2] a+b/*\'s "x"/IMG_0001.JPG', "z/100RECNX/IMG_0001.JPG"]
    make(tmp_path, *wanted, "._b.Mp4", "Thumbs.db", ".a.jpg.Xy12", "a.jpg.part", "notes.txt", "c.color.jpg")
    make(tmp_path, ".Trashes/a.jpg", "__MACOSX/a.jpg", "@eaDir/a.jpg", "project/wildprint.duckdb", "project/a.jpg")
    (tmp_path / "z" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.jpg")

    files = listed(tmp_path)

    assert [file.path for file in files] == [str(tmp_path / name) for name in wanted]
    assert [kind_of(file.path) for file in files] == ["video", "depth", "photo", "photo"]
    assert [media_file(file.path) for file in files] == files
    assert {read_bytes(file.path) for file in files} == {b"x"}
    assert media_file(str(tmp_path / "._b.Mp4")) is media_file(str(tmp_path / "c.color.jpg")) is None


def test_a_name_that_is_not_utf8_can_be_stored_and_read(tmp_path):
    try:
        make(tmp_path, os.fsdecode(b"Zo\xeb 100%/a.jpg"))
    except OSError:
        pytest.skip("this file system allows only UTF-8 names")
    (file,) = listed(tmp_path, enrolling=True)
    path = file.path.encode().decode()
    assert file.labels[0].individual == "Zo\\xeb 100%"
    assert read_bytes(path) == b"x"
    assert media_file(path).size == 1


def test_sub_folders_name_individuals(tmp_path):
    make(tmp_path, "loose.jpg", "007/a.jpg", "NA/2024/Left/a.jpg", "Unknown/a.jpg", "Zoe\u0308/a.jpg")
    assert [file.labels for file in listed(tmp_path, enrolling=True)] == [
        (),
        (Label(individual="007"),),
        (Label(individual="NA", side="left"),),
        (),
        (Label(individual="Zo\u00eb"),),
    ]
    assert not any(file.labels for file in listed(tmp_path))


def test_what_cannot_be_read(tmp_path):
    make(tmp_path, "big.jpg", "book.xlsx", data=bytes(2**20 + 1))
    (tmp_path / "dangling.jpg").symlink_to("nowhere")
    assert [file.problem for file in listed(tmp_path)] == [None, "file not found"]
    with pytest.raises(UnusableFile, match="the limit is 1 MiB"):
        read_bytes(str(tmp_path / "big.jpg"), 2**20)
    with pytest.raises(FileNotFoundError):
        read_bytes(str(tmp_path / "dangling.jpg"))
    for source, cause in (
        (tmp_path / "gone", "no such file"),
        (tmp_path / "book.xlsx", "CSV"),
        ("ftp://x/y", "a source is"),
    ):
        with pytest.raises(WildprintError, match=cause):
            list_source(str(source))


def test_a_listing(tmp_path):
    make(tmp_path, "a/1.jpg", "a/2.jpg", "a/3.jpg")
    two, plain, copied, missing = listing(
        tmp_path,
        "Path,Individual,Side,Species,Camera,Station,Trail,Captured at,x,y,w,h\n"
        "a/1.jpg,NA,L,tiger,007,Ridge,t1,2024-02-13 18:30,0.1,0.2,0.3,0.4\n"
        f"{tmp_path}/a/../a/1.jpg,007,Hind Left,NA,,,,,0.5,0.5,0.52,0.5\n"
        "a\\2.jpg,,NA,,,,,2024-02-13\n"
        f"D:\\Survey\\{tmp_path.name}\\a\\3.jpg\n"
        "a/4.jpg\n",
    )
    assert two.labels == (
        Label(Box(0.1, 0.2, 0.3, 0.4), "NA", "left", "tiger"),
        Label(Box(0.5, 0.5, 0.5, 0.5), "007", "left-hind"),
    )
    assert (two.camera, two.station, two.trail, two.captured_at) == (
        "007",
        "Ridge",
        "t1",
        datetime(2024, 2, 13, 18, 30),
    )
    assert [plain, copied] == [media_file(str(tmp_path / "a" / name)) for name in ("2.jpg", "3.jpg")]
    assert (missing.path, missing.problem) == (str(tmp_path / "a/4.jpg"), "file not found")


def test_a_listing_finds_accents_however_they_are_spelt(tmp_path):
    make(tmp_path, "Zoe\u0308.jpg", "R\u00edo.jpg")
    assert [file.size for file in listing(tmp_path, "path\nZo\u00eb.jpg\nRi\u0301o.jpg")] == [1, 1]


def test_a_wildlife_datasets_table(tmp_path):
    make(tmp_path, "1.jpg", "2.jpg", data=photo())
    one, two = listing(
        tmp_path,
        ',image_id,identity,path,bbox,date,time,orientation\n0,a,z1,1.jpg,"[32, 24, 160, 120]",2024-02-13,06:05,right\n'
        "1,b,unknown,2.jpg,,,,\n",
    )
    assert (one.labels, two.labels) == ((Label(Box(0.1, 0.1, 0.5, 0.5), "z1", "right"),), ())
    assert one.captured_at == datetime(2024, 2, 13, 6, 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("individual\na", "has no 'path' column"),
        ("path,individual\n,a", "line 2: the path is blank"),
        ("path,x,y,w\na.jpg,0,0,1", "has no 'h' column"),
        ("path,x,y,w,h\na.jpg,10,10,200,100", "line 2: a box needs x, y, w, h as fractions"),
        ("path,x,y,w,h\na.jpg,0,0,,", "line 2: a box needs"),
        ("path,station\na.jpg,A\na.jpg,B", "line 3: a.jpg already has another station, A"),
    ],
)
def test_a_bad_listing_names_the_cause(tmp_path, text, cause):
    with pytest.raises(WildprintError, match=cause):
        listing(tmp_path, text)


def package(folder, file_path):
    tables = {
        "deployments": "deploymentID,locationID,locationName,cameraID\nd1,l1,NA,\n",
        "media": "mediaID,deploymentID,timestamp,filePath\nm0,d1,2024-02-13T18:30:00Z,https://example.org/0.jpg\n"
        f"m1,d1,2024-02-13T18:30:00+01:00,{file_path}\n",
        "observations": "mediaID,observationType,individualID,scientificName,bboxX,bboxY,bboxWidth,bboxHeight\n"
        "m1,animal,T1,Panthera tigris,0,0,0.5,0.5\nm1,human,NA,,,,,\n",
    }
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text)
    resources = [{"name": name, "path": f"{name}.csv"} for name in tables]
    (folder / "datapackage.json").write_text(json.dumps({"resources": resources}))
    return folder / "datapackage.json"


def test_a_camtrap_dp_package(tmp_path):
    make(tmp_path, "media/1.jpg")
    (file,) = listed(package(tmp_path, "media/1.jpg"))
    assert (file.path, file.camera, file.station) == (str(tmp_path / "media/1.jpg"), "d1", "l1")
    assert file.captured_at.isoformat() == "2024-02-13T18:30:00+01:00"
    assert file.labels == (Label(Box(0, 0, 0.5, 0.5), "T1", species="Panthera tigris"),)
    assert file.private_boxes == (WHOLE_PICTURE,)


@pytest.mark.parametrize(
    ("file_path", "cause"),
    [("../1.jpg", "leads out"), ("/1.jpg", "leads out"), ("https://example.org/1.jpg", "no local media")],
)
def test_a_package_reads_only_its_own_folder(tmp_path, file_path, cause):
    with pytest.raises(WildprintError, match=cause):
        listed(package(tmp_path, file_path))
