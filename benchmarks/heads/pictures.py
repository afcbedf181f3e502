"""The open pictures that the heads are fitted on, with an outline for each animal.

animals.csv is model-labelled. Its boxes come from DETR (Carion and others 2020), from a model looking at the trap
frames, and from the publisher's where DETR missed one; its flanks from a model looking. A row with no box is a frame
with no animal. SAM 2.1 (Ravi and others 2024) turns each box into an outline.
"""

import csv
import zlib
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import data
from wildprint.connectors.models.dinov2_graph import PIXEL_MEAN, PIXEL_SPREAD

LABELS = Path(__file__).with_name("animals.csv")
BLIND = Path(__file__).with_name("blind")
WORK = Path(__file__).parents[2] / "build" / "heads"
SIDE = 1024
FOLDS = 3


@dataclass
class Picture:
    path: str
    image: np.ndarray  # RGB
    animals: np.ndarray  # for each pixel, 1 + the index of its animal, or 0
    facing: list[int]  # for each animal: -1 shows its left flank, 1 its right, 0 neither clearly


def open_pictures() -> list[Picture]:
    WORK.mkdir(parents=True, exist_ok=True)
    pictures = []
    with LABELS.open() as file:
        for path, group in groupby(csv.DictReader(file), lambda row: row["path"]):
            rows = [row for row in group if row["x"]]
            image = cv2.imread(str(data(path)), cv2.IMREAD_COLOR_RGB)
            scale = SIDE / max(image.shape)
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            kept = WORK / f"{Path(path).stem}.outlines.png"
            if not kept.exists():
                cv2.imwrite(str(kept), outlines(image, np.array([[float(row[k]) for k in "xywh"] for row in rows])))
            facing = [{"left": -1, "right": 1, "": 0}[row["flank"]] for row in rows]
            pictures.append(Picture(path, image, cv2.imread(str(kept), cv2.IMREAD_GRAYSCALE), facing))
    return pictures


def outlines(image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    import torch
    from transformers import Sam2Model

    if not len(boxes):
        return np.zeros(image.shape[:2], np.uint8)
    model = Sam2Model.from_pretrained("facebook/sam2.1-hiera-tiny").eval()
    pixels = torch.tensor((cv2.resize(image, (SIDE, SIDE)) - PIXEL_MEAN) / PIXEL_SPREAD).permute(2, 0, 1)
    corners = torch.tensor(np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]] * SIDE).float()
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        masks = model(pixel_values=pixels[None], input_boxes=corners[None], multimask_output=False).pred_masks
    logits = [cv2.resize(mask, image.shape[1::-1]) for mask in masks[0, :, 0].float().numpy()]
    return np.argmax([np.zeros_like(logits[0]), *logits], axis=0).astype(np.uint8)


def fold_of(path: str) -> int:
    """Which third of the pictures a file is in. Frames of one camera, and photos of one outing, stay together."""
    name = Path(path).stem
    if path.startswith("scenes"):
        group = 1 if name in ("0709", "1267", "1268") else int(name) // 100
    else:
        group = zlib.crc32((Path(path).parent.name if "camtrap" in path else name[:9]).encode())
    return group % FOLDS
