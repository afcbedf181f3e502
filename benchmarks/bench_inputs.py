"""Reading pictures, folders and tables

CPU time on one core. Each picture's bytes are already in memory. "Pillow" does the same job with that library
alone: EXIF, a draft decode at the same scale, and a JPEG of the crop. The large folder holds 100,000 empty files in
100 sub-folders, in the system's cache; the listing and the detections name the same files.
"""

import io
import json
import tempfile
from pathlib import Path

import cv2
from PIL import Image
from PIL.ExifTags import IFD

from benchmarks.data import data
from benchmarks.report import cpu_seconds, table
from wildprint.connectors.detections import apply_detections
from wildprint.connectors.pictures import encode_crop, open_picture, read_metadata
from wildprint.connectors.rgbd import read_capture
from wildprint.connectors.sources import list_source
from wildprint.connectors.tables import read_table
from wildprint.schemas.records import WHOLE_PICTURE, Box

FILES = 100_000
ANIMAL = Box(0.3, 0.3, 0.25, 0.25)
SIDE = 448


def _ours(picture: bytes, whole_frame: bool) -> None:
    opened = open_picture(picture, "a.jpg")
    if whole_frame:
        opened.frames(SIDE)
    encode_crop(opened.crop(None, ANIMAL if whole_frame else WHOLE_PICTURE, SIDE))


def _pillow(picture: bytes, whole_frame: bool) -> None:
    image = Image.open(io.BytesIO(picture))
    image.getexif().get_ifd(IFD.Exif)
    factor = 4 if whole_frame else 2 if max(image.size) >= 1.6 * SIDE else 1
    image.draft("RGB", (image.width // factor, image.height // factor))
    image.load()
    if whole_frame:
        corners = ANIMAL.x, ANIMAL.y, ANIMAL.x + ANIMAL.w, ANIMAL.y + ANIMAL.h
        image = Image.open(io.BytesIO(picture))
        image = image.crop([round(corner * length) for corner, length in zip(corners, image.size * 2, strict=True)])
    image.thumbnail((SIDE, SIDE), Image.Resampling.BILINEAR)
    image.save(io.BytesIO(), "JPEG", quality=90)


def _each_ms(work, items) -> str:
    return f"{1000 * cpu_seconds(lambda: [work(item) for item in items], 3) / len(items):.2f}"


def _pictures() -> list[dict[str, object]]:
    crops = [path.read_bytes() for path in sorted(data("coats/zebra").iterdir())[:100]]
    traps = [file.path for file in list_source(str(data("cameras/lila"))) if read_metadata(file.path).width == 2048]
    frames = [Path(path).read_bytes() for path in traps]
    captures = [(str(path), path.read_bytes()) for path in sorted(data("prints/captures").glob("*.depth.png"))[:20]]
    clip = data("cameras/bushnell/06260042.AVI").read_bytes()
    jobs = [
        ("Cropped photo of up to 800 px: metadata, decode, stored crop", crops, False),
        ("3-megapixel frame: metadata, small decode, a box at full resolution, stored crop", frames, True),
    ]
    rows = [
        (job, *(_each_ms(lambda item, read=read, whole=whole: read(item, whole), items) for read in (_ours, _pillow)))
        for job, items, whole in jobs
    ]
    rows += [
        ("3-megapixel frame: metadata alone, from the file", _each_ms(read_metadata, traps), ""),
        ("RGB-D capture of 640 x 480, with colour", _each_ms(lambda item: read_capture(*item), captures), ""),
        ("Clip of 640 x 360: eight samples", _each_ms(lambda item: open_picture(item, "a").frames(SIDE), [clip]), ""),
    ]
    return [dict(zip(("Job", "ms a file", "Pillow, ms"), row, strict=True)) for row in rows]


def _large(folder: Path) -> list[dict[str, object]]:
    names = [f"cam{number // 1000:03}/IMG_{number % 1000:04}.JPG" for number in range(FILES)]
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    listing, results = folder / "listing.csv", folder / "md.json"
    listing.write_text("path,station,captured_at\n" + "".join(f"{name},A1,2024-02-13 18:30:00\n" for name in names))
    found = [{"category": "1", "conf": 0.9, "bbox": ANIMAL}]
    results.write_text(json.dumps({"images": [{"file": name, "detections": found} for name in names]}))
    files = list(list_source(str(folder)))
    jobs = {
        "List the folder": lambda: list(list_source(str(folder))),
        "Read the listing's table and its times": lambda: read_table(listing, ("path",)).times("captured_at"),
        "List the listing, looking each file up": lambda: list(list_source(str(listing))),
        "Apply MegaDetector's results": lambda: list(apply_detections(files, results)),
    }
    return [{f"{FILES:,} files": job, "Seconds": f"{cpu_seconds(work, 2):.2f}"} for job, work in jobs.items()]


def figures() -> str:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        return f"{table(_pictures())}\n\n{table(_large(Path(folder)))}"
