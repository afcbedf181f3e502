"""Simulated visits to real trap sites: photos of tigers, cut out and walked across frames that hold no animal."""

import csv
from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.data import data
from benchmarks.heads.pictures import LABELS
from wildprint.pipeline.locate.appraise import Appraiser

SIZE = (512, 384)
VISITS = 4


def sites() -> Iterator[tuple[str, list[tuple[np.ndarray, np.ndarray | None]]]]:
    """For each site, bursts of three frames with the tiger's corners; every other burst is a false trigger."""
    with LABELS.open() as file:
        empty = [row["path"] for row in csv.DictReader(file) if not row["x"]]
    tigers, appraiser = sorted(data("coats/tiger").iterdir()), Appraiser("side")
    random = np.random.default_rng(0)
    for path in empty:
        site = cv2.resize(cv2.imread(str(data(path)), cv2.IMREAD_COLOR_RGB), SIZE, interpolation=cv2.INTER_AREA)
        frames = []
        for burst in range(2 * VISITS):
            coat = (
                appraiser.appraise(cv2.imread(str(random.choice(tigers)), cv2.IMREAD_COLOR_RGB)) if burst % 2 else None
            )
            light = random.uniform(0.7, 1.2) * np.exp(0.08 * field(random, 4))[..., None]
            share, stride = random.uniform(0.2, 0.5), random.uniform(0.02, 0.2)
            for step in range(3):
                frame = swayed(site, random).astype(np.float32)
                corners = coat and visited(frame, coat, share, 0.05 + step * stride)
                frames.append(
                    (
                        (frame * light + random.normal(0, 2, (*frame.shape[:2], 1))).clip(0, 255).astype(np.uint8),
                        corners,
                    )
                )
        yield path, frames


def field(random: np.random.Generator, cells: int) -> np.ndarray:
    return cv2.resize(random.standard_normal((cells, cells), np.float32), SIZE, interpolation=cv2.INTER_CUBIC)


def swayed(site: np.ndarray, random: np.random.Generator) -> np.ndarray:
    y, x = np.indices(site.shape[:2], np.float32)
    return cv2.remap(site, x + field(random, 12), y + field(random, 12) / 2, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)


def visited(frame: np.ndarray, coat, share: float, left: float) -> np.ndarray:
    """Draws the tiger in the site's own light, and gives its corners."""
    scale = share * SIZE[0] / max(coat.image.shape)
    tiger = cv2.resize(coat.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32)
    alpha = np.clip(cv2.resize(coat.mask, tiger.shape[1::-1]) / 40 - 3, 0, 1)[..., None]
    if np.median(np.ptp(frame, axis=2)) < 3:  # infrared
        tiger = tiger[..., :1]
    x, y = int(left * SIZE[0]), int(0.88 * SIZE[1]) - len(tiger)
    window = frame[y : y + tiger.shape[0], x : x + tiger.shape[1]]
    window += alpha * (tiger * ((window.mean() + 20) / (tiger.mean() + 20)) ** 0.5 - window)
    dx, dy, w, h = cv2.boundingRect((alpha > 0.5).astype(np.uint8))
    return np.array([x + dx, y + dy, x + dx + w, y + dy + h]) / (SIZE * 2)
