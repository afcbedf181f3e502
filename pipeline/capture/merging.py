"""Many frames of one view into one with less noise."""

from collections.abc import Sequence

import numpy as np

from wildprint.schemas.rgbd import Capture

STRAY_MM = 6.0  # from a pixel's median


def merge(frames: Sequence[Capture]) -> Capture:
    """Each pixel's mean without its holes and strays; a hole where fewer than a third of the frames agree.

    The mean, unlike the median, also resolves depths between a Kinect v1's steps.
    """
    depths = np.sort([frame.depth for frame in frames], axis=0)
    holes = (depths == 0).sum(axis=0)
    median = np.take_along_axis(depths, ((len(frames) - 1 + holes) // 2)[None], axis=0)
    agreeing = (depths > 0) & (np.abs(depths - median) <= STRAY_MM)
    count = agreeing.sum(axis=0)
    mean = np.where(3 * count >= len(frames), (depths * agreeing).sum(axis=0) / count.clip(1), 0)
    last = frames[-1]
    return Capture(mean.astype(np.float32), last.calibration, last.color)
