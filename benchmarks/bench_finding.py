"""Finding animals in whole frames

The shipped frame head was fitted on the plains, herd and trap pictures, so each is scored here by a head fitted the
same way on the two thirds that do not hold it; one camera's frames and one outing's photos stay together. A few
thresholds were chosen on these pictures. An animal is found if a box overlaps its own by half (intersection over
union). Not every animal is boxed, so false boxes are counted on empty frames. The photos are hand-held and most trap
frames stand alone, which leaves `fast` no background.

The visits are simulated: real tiger photos walk across real empty frames, in changing light and wind. The herds test
enrols the largest box of each of three zebras and ranks every animal found in the other frames; the mask's head has
seen those pictures, and so has the shipped frame head. A box on the labelled zebra that overlaps by less than half
counts as another box. Cost is CPU time on a visit's frame with its background, over that of decoding a 3-megapixel JPEG
in full.
"""

import csv
from collections import defaultdict

import cv2
import numpy as np
import pyarrow as pa

from benchmarks.data import data
from benchmarks.heads.pictures import BLIND, FOLDS, fold_of
from benchmarks.heads.visits import sites
from benchmarks.report import cpu_seconds, table
from wildprint.connectors.pictures import open_picture
from wildprint.pipeline.coats.matcher import CoatMatcher
from wildprint.pipeline.locate.appraise import Appraiser
from wildprint.pipeline.locate.background import Change, change, thumbnail
from wildprint.pipeline.locate.boxes import corners_of, overlap
from wildprint.pipeline.locate.finder import Finder
from wildprint.pipeline.locate.spotting import Spotter
from wildprint.schemas.records import Box

FRAME_SIDE = 512


def rows_of(path: str) -> list[dict[str, str]]:
    with data(path).open() as file:
        return list(csv.DictReader(file))


def opened(path: str):
    return open_picture(data(path).read_bytes(), path, None)


def box_in(row: dict[str, str]) -> Box:
    return Box(*(float(row[k]) for k in "xywh"))


def nearest(corners: np.ndarray, animals):
    """The detection on these corners, if any."""
    best = max(animals, key=lambda seen: overlap(corners, corners_of(seen.box)), default=None)
    return best if best and overlap(corners, corners_of(best.box)) >= 0.5 else None


def in_turn(frames: list[np.ndarray], spotter: Spotter):
    """Each profile's animals for each frame of one camera, against the ten before it or else the first eleven."""
    thumbnails = [thumbnail(frame) for frame in frames]
    for index, frame in enumerate(frames):
        changed = change(thumbnails[index], thumbnails[max(0, index - 10) : max(index, 11)])
        yield {"accurate": spotter.spot(frame, changed), "fast": changed.arrivals}


def herds(boxes: list[dict[str, str]], found: dict[str, list]) -> dict[str, str]:
    matcher, appraiser = CoatMatcher("accurate", "side"), Appraiser("side")

    def coat(row: dict[str, str], box: Box):
        return appraiser.appraise(opened(f"scenes/{row['path']}").crop(None, box, matcher.crop_side))

    known = sorted((row for row in boxes if row["individual"]), key=lambda row: float(row["w"]) * float(row["h"]))
    largest = {row["individual"]: row for row in known}
    coats = {name: coat(row, box_in(row)) for name, row in largest.items()}
    references = [
        {"reference_id": name, "individual": name, "side": each.side, "features": matcher.describe(each)}
        for name, each in coats.items()
    ]
    index, first, matched, impostors = matcher.index(pa.Table.from_pylist(references)), [], [], []
    for row in (row for row in known if row not in largest.values()):
        own = nearest(corners_of(box_in(row)), found[row["path"]])
        first.append(False)
        for seen in found[row["path"]]:
            ranking = index.rank(coat(row, seen.box))
            named = bool(ranking.candidates) and ranking.candidates[0].individual == row["individual"]
            first[-1] |= named and seen is own
            (matched if seen is own else impostors).append(named and ranking.call == "matched")
    return {
        "Labelled zebra ranked first": f"{sum(first)} of {len(first)}",
        "And matched": f"{sum(matched)} of {len(first)}",
        "Other boxes matched to it": f"{sum(impostors)} of {len(impostors)}",
    }


def figures() -> str:
    cv2.setNumThreads(1)
    spotters = [Spotter(head=BLIND / f"frame-{fold}.onnx") for fold in range(FOLDS)]
    outcomes = defaultdict(lambda: defaultdict(list))

    boxes, found = rows_of("scenes/boxes.csv"), {}
    for row in boxes:
        path = f"scenes/{row['path']}"
        if row["path"] not in found:
            found[row["path"]] = spotters[fold_of(path)].spot(opened(path).frames(FRAME_SIDE)[0].rgb, Change([], 0))
        hit = nearest(corners_of(box_in(row)), found[row["path"]])
        outcomes["Boxed zebras and giraffes found"]["accurate"].append(hit is not None)

    cameras = defaultdict(list)
    for row in rows_of("cameras/expected.csv"):
        if row["path"].lower().endswith(".jpg"):
            burst = next((name for name in ("camtrap-dp", "camtrapr", "S1_D04") if name in row["path"]), None)
            cameras[burst or row["path"]].append(row | {"path": f"cameras/{row['path']}"})
    for rows in cameras.values():
        frames = [opened(row["path"]).frames(FRAME_SIDE)[0].rgb for row in rows]
        for row, profiles in zip(rows, in_turn(frames, spotters[fold_of(rows[0]["path"])]), strict=True):
            for profile, animals in profiles.items() if row["category"] else ():
                outcomes[f"Trap frames labelled {row['category']} with a box"][profile].append(bool(animals))

    for path, visits in sites():
        frames = [frame for frame, _ in visits]
        for (_, corners), profiles in zip(visits, in_turn(frames, spotters[fold_of(path)]), strict=True):
            for profile, animals in profiles.items():
                if corners is None:
                    outcomes["Simulated false triggers with a box"][profile].append(bool(animals))
                else:
                    outcomes["Simulated visits found"][profile].append(nearest(corners, animals) is not None)
                    outcomes["Simulated visits with a second box"][profile].append(len(animals) > 1)

    def share(results: list[bool]) -> str:
        return f"{sum(results)} of {len(results)}" if results else ""

    profiles = ("accurate", "fast")
    rows = [{"": name} | {profile: share(each[profile]) for profile in profiles} for name, each in outcomes.items()]
    shipped, herd_paths = Spotter(), {row["path"] for row in boxes if row["individual"]}
    seen = {
        path: shipped.spot(opened(f"scenes/{path}").frames(FRAME_SIDE)[0].rgb, Change([], 0)) for path in herd_paths
    }
    heads = [{"Frame head": name} | herds(boxes, each) for name, each in (("Blind", found), ("Shipped", seen))]
    return f"{table([*rows, {'': 'Cost'} | {p: cost(p, frames) for p in profiles}])}\n\n{table(heads)}"


def cost(profile: str, frames: list[np.ndarray]) -> str:
    finder, backgrounds = Finder(profile, "side"), [thumbnail(frame) for frame in frames[-11:-1]]
    jpeg = np.fromfile(data("cameras/speciesnet/domestic_dog.jpg"), np.uint8)
    decoding = cpu_seconds(lambda: cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return f"{cpu_seconds(lambda: finder.find(frames[-1], backgrounds)) / decoding:.2f}x"
