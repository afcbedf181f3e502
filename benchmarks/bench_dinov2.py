"""DINOv2 against its reference implementation

wildprint's ONNX graph and `transformers.Dinov2Model` in PyTorch read the same pixels: eight crops of four species, at
192 patches. Agreement is the cosine between their final tokens. Speed is PyTorch's CPU time over the graph's, on one
core. This page needs `pip install torch transformers`.
"""

import cv2
import numpy as np

from benchmarks.data import Unavailable, data
from benchmarks.report import cpu_seconds, table
from wildprint.connectors.models import dinov2, runtime
from wildprint.connectors.models.dinov2_graph import PIXEL_MEAN, PIXEL_SPREAD


def figures() -> str:
    try:
        import torch
        from transformers import Dinov2Model
    except ImportError as error:
        raise Unavailable(error) from error
    torch.set_num_threads(1)
    reference = Dinov2Model.from_pretrained(dinov2.NAME).eval()
    files = [
        file for task in ("zebra", "tiger", "nyala", "cattle") for file in sorted(data(f"coats/{task}").iterdir())[:2]
    ]
    size = (16 * dinov2.PATCH, 12 * dinov2.PATCH)
    images = [
        cv2.resize(cv2.imread(str(file), cv2.IMREAD_COLOR_RGB), size, None, 0, 0, cv2.INTER_AREA) for file in files
    ]

    @torch.no_grad()
    def theirs() -> np.ndarray:
        pixels = torch.tensor((np.array(images) - PIXEL_MEAN) / PIXEL_SPREAD).permute(0, 3, 1, 2)
        return np.array([reference(one[None]).last_hidden_state[0].numpy() for one in pixels])

    expected, their_time, rows = theirs(), cpu_seconds(theirs, 2), []
    for name, quantised in (("Floating point (GPU), here on the CPU", False), ("8-bit (CPU)", True)):
        session = runtime.open_session(dinov2.cached_graph(None, quantised))

        def ours(session=session) -> np.ndarray:
            tokens = [session.run(None, dinov2.graph_inputs(image, 192))[0][0] for image in images]
            return np.array(tokens)[..., : dinov2.WIDTH]

        got = ours()
        cosines = (got * expected).sum(axis=2) / np.linalg.norm(got, axis=2) / np.linalg.norm(expected, axis=2)
        rows.append(
            {
                "Graph": name,
                "Mean cosine": f"{cosines.mean():.5f}",
                "Lowest hundredth": f"{np.percentile(cosines, 1):.5f}",
                "Class token, lowest": f"{cosines[:, 0].min():.5f}",
                "Speed": f"{their_time / cpu_seconds(ours, 2):.1f}x",
            }
        )
    return table(rows)
