"""DINOv2-small: fetched once, kept as an ONNX graph, and run on pictures of any shape."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wildprint.connectors.models import runtime
from wildprint.schemas.errors import WildprintError

NAME = "facebook/dinov2-small"
WEIGHTS_FILE = "model.safetensors"
# The shipped heads read these weights' tokens, and would read any others wrongly without a sign.
WEIGHTS_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
GRAPH_VERSION = 2
PATCH, WIDTH = 14, 384
POSITIONS = np.eye(37, dtype=np.float32)
OTHERWISE = "or use --profile fast, which needs no model"


class Tokens(NamedTuple):
    summary: NDArray[np.float32]  # [384]: the class token
    patches: NDArray[np.float32]  # [rows, columns, 768]: the last block, then the eighth


class Dinov2:
    """The model, from the cache, else from `folder`, else from the Hugging Face hub. Threads may share it."""

    def __init__(self, folder: Path | None = None) -> None:
        gpu = bool(runtime.gpu_providers())
        self._session = _opened(folder, quantised=not gpu)
        if gpu and not runtime.on_gpu(self._session):  # built for a GPU that this machine lacks
            self._session = _opened(folder, quantised=True)

    def tokens(self, image: NDArray[np.uint8], patches: int) -> Tokens:
        """Of an RGB picture, scaled to about `patches` patches. Each is run alone, so none affects another."""
        inputs = graph_inputs(image, patches)
        tokens = self._session.run(None, inputs)[0][0]
        return Tokens(tokens[0, :WIDTH], tokens[1:].reshape(len(inputs["rows"]), len(inputs["columns"]), -1))


@cache
def shared_model(folder: Path | None) -> Dinov2:
    """One copy for the whole process."""
    return Dinov2(folder)


def graph_inputs(image: NDArray[np.uint8], patches: int) -> dict[str, NDArray[np.float32]]:
    aspect = np.clip(image.shape[1] / image.shape[0], 1 / 4, 4)
    rows = round((patches / aspect) ** 0.5)
    columns = round(patches / rows)
    size = (columns * PATCH, rows * PATCH)
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:  # halving is many times quicker
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    scaled = cv2.resize(image, size, interpolation=cv2.INTER_AREA if image.shape[1] > size[0] else cv2.INTER_CUBIC)
    tiles = scaled.reshape(rows, PATCH, columns, PATCH * 3).swapaxes(1, 2)
    return {
        "patches": tiles.astype(np.float32).reshape(rows * columns, -1),
        "rows": _resampling(rows),
        "columns": _resampling(columns),
    }


def _resampling(length: int) -> NDArray[np.float32]:
    return np.asarray(cv2.resize(POSITIONS, (len(POSITIONS), length), interpolation=cv2.INTER_CUBIC), np.float32)


def _opened(folder: Path | None, quantised: bool) -> Any:
    graph = cached_graph(folder, quantised)
    try:
        return runtime.open_session(graph)
    except Exception:  # a damaged cache; onnxruntime's errors share no narrower base
        graph.unlink(missing_ok=True)
        return runtime.open_session(cached_graph(folder, quantised))


def cached_graph(folder: Path | None, quantised: bool) -> Path:
    """The graph's file, built by whichever process first asks for it."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wildprint"
    home = Path(os.environ.get("WILDPRINT_CACHE") or home)
    graph = home / f"dinov2-small-{GRAPH_VERSION}-{'int8' if quantised else 'float'}.onnx"
    if graph.exists():
        return graph
    from filelock import FileLock

    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(graph.with_suffix(".lock")):
            if not graph.exists():
                _write_graph(graph, _weights_file(folder), quantised)
    except OSError as error:
        raise WildprintError(f"cannot keep the model in {home} ({error}): set WILDPRINT_CACHE, {OTHERWISE}") from error
    return graph


def _write_graph(graph: Path, weights_file: Path, quantised: bool) -> None:
    from safetensors.numpy import load

    from wildprint.connectors.models.dinov2_graph import build

    weights = weights_file.read_bytes()
    if hashlib.sha256(weights).hexdigest() != WEIGHTS_SHA256:
        raise WildprintError(f"{weights_file} is damaged or is not {NAME}: fetch it again, {OTHERWISE}")
    unfinished = graph.with_suffix(".part")
    with unfinished.open("wb") as file:
        file.write(build(load(weights), quantised).SerializeToString())
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(graph)


def _weights_file(folder: Path | None) -> Path:
    if folder is not None:
        if not (folder / WEIGHTS_FILE).is_file():
            raise WildprintError(f"{folder} holds no {WEIGHTS_FILE}: copy it there from {NAME}, {OTHERWISE}")
        return folder / WEIGHTS_FILE
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(fetched := try_to_load_from_cache(NAME, WEIGHTS_FILE), str):
        return Path(fetched)
    try:
        return Path(hf_hub_download(NAME, WEIGHTS_FILE))
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        raise WildprintError(
            f"cannot fetch {NAME} ({type(error).__name__}): go online once, name a folder with its {WEIGHTS_FILE}, "
            + OTHERWISE
        ) from error
