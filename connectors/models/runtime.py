"""Opens onnxruntime sessions: on a GPU where there is one, else on one core."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider")


def _onnxruntime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
    import onnxruntime

    module: ModuleType = onnxruntime
    return module


def gpu_providers() -> list[str]:
    """The GPU back ends that the installed onnxruntime was built with."""
    return [name for name in _onnxruntime().get_available_providers() if name in GPU_PROVIDERS]


def open_session(graph: Path) -> Any:
    """A session that many threads may run at once, each on its own core."""
    runtime = _onnxruntime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every input shape, and crops come in many
    options.log_severity_level = 3
    return runtime.InferenceSession(str(graph), options, providers=[*gpu_providers(), "CPUExecutionProvider"])


def on_gpu(session: Any) -> bool:
    return session.get_providers()[0] in GPU_PROVIDERS
