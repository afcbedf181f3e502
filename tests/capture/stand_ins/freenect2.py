"""Behaves as the source of freenect2 0.2.3 says that it does."""

import threading
from enum import Enum
from types import SimpleNamespace

import numpy as np
import scene

FrameType = Enum("FrameType", "Color Ir Depth")
FrameFormat = Enum("FrameFormat", "Float BGRX RGBX")


class NoDeviceError(RuntimeError):
    pass


class Frame:
    def __init__(self, format, world):
        self.format, self._mirrored = format, np.fliplr(world).copy()

    def to_array(self):
        return self._mirrored


class Device:
    def __init__(self):
        if not scene.plugged_in():
            raise NoDeviceError
        self.ir_camera_params = None
        self.registration = SimpleNamespace(apply=lambda rgb, depth: (depth, rgb))

    def start(self, frame_listener):
        self.ir_camera_params = SimpleNamespace(fx=366.0, fy=366.0, cx=258.5, cy=205.0)

        def stream():
            for depth, color in scene.frames():
                frame_listener(FrameType.Ir, Frame(FrameFormat.Float, depth * 0))
                frame_listener(FrameType.Depth, Frame(FrameFormat.Float, np.where(depth > 0, depth, np.nan)))
                frame_listener(FrameType.Color, Frame(FrameFormat.BGRX, color[..., [2, 1, 0, 0]]))

        threading.Thread(target=stream, daemon=True).start()

    def stop(self):
        pass

    def close(self):
        (scene.FOLDER / "stopped").touch()
