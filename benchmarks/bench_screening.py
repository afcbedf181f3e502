"""Flanks, and what is set aside

Every photo of the four coat sets is appraised; no head was fitted on any of them. The tigers' flanks are inferred from
keypoints, and include animals that face the camera. Every zebra shows its left flank, so each is also read mirrored.

The species gate learns from references drawn at random, 20 times over. "Others" are the other sets' photos and the
animals boxed in the trap frames and plains photos. Its thresholds were chosen on these same photos. "Simulated night"
is every fourth tiger query, grey, soft and 200 pixels long. The people are scikit-image's two portraits.
"""

import csv

import cv2
import numpy as np

from benchmarks.data import data
from benchmarks.heads.pictures import LABELS
from benchmarks.report import table
from wildprint.pipeline.locate.appraise import Appraiser
from wildprint.pipeline.locate.screening import SpeciesGate, detail, unfit

VIEWS = {"tiger": "side", "zebra": "side", "nyala": "side", "cattle": "top"}
DRAWS = 20


def read(path: str) -> np.ndarray:
    return cv2.imread(str(data(path)), cv2.IMREAD_COLOR_RGB)


def at_night(image: np.ndarray) -> np.ndarray:
    scale = 200 / max(image.shape)
    red = cv2.resize(image[..., 0], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return np.dstack([cv2.convertScaleAbs(cv2.GaussianBlur(red, (0, 0), 1), alpha=0.6, beta=30)] * 3)


def boxed_animals(folder: str) -> list[np.ndarray]:
    crops = []
    with LABELS.open() as file:
        for row in csv.DictReader(file):
            if row["x"] and row["path"].startswith(folder):
                image = read(row["path"])
                x, y, w, h = (np.array([float(row[k]) for k in "xywh"]) * (image.shape[1::-1] * 2)).astype(int)
                crops.append(image[y : y + h, x : x + w].copy())
    return crops


def figures() -> str:
    from skimage import data as samples

    appraise = Appraiser("side").appraise
    references, queries, flanks, nights = {}, {}, [], []
    for task in VIEWS:
        references[task], queries[task], sides, poor = [], [], [], []
        with data(f"coats/{task}.csv").open() as file:
            rows = list(csv.DictReader(file))
        for row in rows:
            image = read(f"coats/{row['path']}")
            coat = appraise(image)
            (queries if row["role"] == "query" else references)[task].append(coat.embedding)
            if row["role"] != "query":
                continue
            poor.append(unfit(detail(coat.image), *image.shape[1::-1]) is not None)
            sides += [(coat.side, row["side"])] if row["side"] else []
            sides += [(appraise(image[:, ::-1]).side, "right")] if task == "zebra" else []
            nights += [appraise(at_night(image)).embedding] if task == "tiger" and len(poor) % 4 == 0 else []
        verdicts = ["unknown" if said is None else "right" if said == true else "wrong" for said, true in sides]
        shares = {
            f"Flank {verdict}": f"{verdicts.count(verdict) / len(verdicts):.1%}" if verdicts else ""
            for verdict in ("right", "unknown", "wrong")
        }
        flanks.append({"Queries": f"{task} ({len(poor)})", **shares, "Too small or blurred": sum(poor)})

    trapped, plains = ([appraise(crop).embedding for crop in boxed_animals(at)] for at in ("cameras", "scenes/plains"))
    people = [appraise(image).embedding for image in (samples.astronaut(), np.dstack([samples.camera()] * 3))]
    random, gates = np.random.default_rng(0), []
    for task, view in VIEWS.items():
        others = [each for other in VIEWS if other != task for each in references[other] + queries[other]]
        groups = {
            "Own species set aside": queries[task],
            "Others set aside": others + trapped + (plains if task != "zebra" else []),
            "People set aside": people,
            "Own, simulated night": nights if task == "tiger" else [],
        }
        for count in (1, 5, len(references[task])):
            drawn = [SpeciesGate(random.permutation(references[task])[:count], view) for _ in range(DRAWS)]
            shares = {
                name: f"{np.mean([not gate.admits(each) for gate in drawn for each in group]):.1%}" if group else ""
                for name, group in groups.items()
            }
            gates.append({"Enrolled": task, "Confirmed": count, **shares})
    return f"{table(flanks)}\n\n{table(gates)}"
