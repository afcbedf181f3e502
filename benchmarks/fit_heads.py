"""Fits the two heads that read DINOv2's tokens, on open pictures and scenes simulated from them.

    pip install torch transformers
    python -m benchmarks.fit_heads

writes frame.onnx and crop.onnx in pipeline/locate/heads/, and in benchmarks/heads/blind/ three more frame heads,
each blind to a third of the pictures, for the benchmark to score. Delete build/heads/ after changing the
labels or the scenes.
"""

import pickle
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from benchmarks.heads import examples, networks
from benchmarks.heads.pictures import BLIND, FOLDS, WORK, fold_of, open_pictures
from benchmarks.heads.scenes import Studio

SHIPPED = Path(__file__).parents[1] / "pipeline" / "locate" / "heads"
LOT = 250  # examples made from one seed
BATCH = 8


def lot(make, seed: int, fold: int | None = None) -> list[dict[str, np.ndarray]]:
    """Examples made of one fold's pictures, or of all."""
    kept = WORK / f"{make.__name__}-{fold}-{seed}.pickle"
    if not kept.exists():
        studio = Studio([each for each in open_pictures() if fold in (None, fold_of(each.path))], seed)
        kept.write_bytes(pickle.dumps([make(studio) for _ in range(LOT)]))
    return pickle.loads(kept.read_bytes())


def batches(lessons, random):
    """Endless, each of one shape."""
    by_shape = defaultdict(list)
    for lesson in lessons:
        by_shape[lesson["tokens"].shape].append(lesson)
    while True:
        alike = by_shape[lessons[random.integers(len(lessons))]["tokens"].shape]
        chosen = [alike[index] for index in random.integers(len(alike), size=BATCH)]
        batch = {name: torch.from_numpy(np.stack([lesson[name] for lesson in chosen])) for name in chosen[0]}
        yield batch | {"tokens": batch["tokens"].bfloat16()}


def fit(network, loss, lessons, steps: int, file: Path) -> None:
    torch.manual_seed(0)
    head = network()
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for _, batch in zip(range(steps), batches(lessons, np.random.default_rng(0)), strict=False):
        optimiser.zero_grad()
        with torch.autocast("cpu", torch.bfloat16):
            error = loss(head, batch)
        error.backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 2)
        optimiser.step()
        schedule.step()
    axes = {"tokens": {1: "rows", 2: "columns"}}
    sample = batch["tokens"][:1].float()
    torch.onnx.export(head.eval(), sample, file, input_names=["tokens"], dynamic_axes=axes, dynamo=False)


def fit_frame_head(file: Path, blind_to: int | None = None) -> None:
    folds = [fold for fold in range(FOLDS) if fold != blind_to]
    lessons = [each for fold in folds for seed in range(3) for each in lot(examples.frame_example, seed, fold)]
    fit(networks.FrameHead, networks.frame_loss, lessons, 1000 * len(folds), file)


def fit_crop_head(file: Path) -> None:
    lessons = [each for seed in range(6) for each in lot(examples.crop_example, seed)]
    fit(networks.CropHead, networks.crop_loss, lessons, 1200, file)


if __name__ == "__main__":
    torch.set_num_threads(1)
    fit_crop_head(SHIPPED / "crop.onnx")
    fit_frame_head(SHIPPED / "frame.onnx")
    for fold in range(FOLDS):
        fit_frame_head(BLIND / f"frame-{fold}.onnx", fold)
