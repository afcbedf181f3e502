"""The back ends. Each takes its binding and yields frames, unmirrored, until the sensor is lost."""

import os
from collections.abc import Callable, Generator
from contextlib import ExitStack
from queue import SimpleQueue
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildprint.schemas.errors import WildprintError
from wildprint.schemas.rgbd import Calibration, Capture

Frames = Generator[Capture, None, None]

# Typical lenses, for the bindings that do not hand over a sensor's own.
V1_COLOR = Calibration(640, 480, 525.0, 525.0, 319.5, 239.5)
V1_INFRARED = Calibration(640, 480, 575.8, 575.8, 319.5, 239.5)
V2_INFRARED = Calibration(512, 424, 365.0, 365.0, 255.0, 206.0)

NOT_FOUND = "no Kinect found"


class SensorLost(WildprintError):
    """The sensor is not there, or has stopped sending."""


def freenect_frames(freenect: Any) -> Frames:
    """Kinect v1, in millimetres by its factory calibration and registered to its colour camera."""
    replaying = "FAKENECT_PATH" in os.environ  # fakenect has only raw disparity, which colour is not registered to
    latest: dict[str, NDArray[Any]] = {}
    with ExitStack() as cleanup:
        if (context := freenect.init()) is None:
            raise SensorLost("USB cannot be used")
        cleanup.callback(freenect.shutdown, context)
        if (device := freenect.open_device(context, 0)) is None:
            raise SensorLost(NOT_FOUND)
        cleanup.callback(freenect.close_device, device)

        mode = freenect.DEPTH_11BIT if replaying else freenect.DEPTH_REGISTERED
        freenect.set_depth_mode(device, freenect.RESOLUTION_MEDIUM, mode)
        freenect.set_video_mode(device, freenect.RESOLUTION_MEDIUM, freenect.VIDEO_RGB)
        # The arrays are views of buffers that the driver fills again.
        freenect.set_depth_callback(device, lambda _, frame, __: latest.update(depth=frame.astype(np.float32)))
        freenect.set_video_callback(device, lambda _, frame, __: latest.update(color=frame.copy()))
        freenect.start_depth(device)
        freenect.start_video(device)
        while freenect.process_events(context) >= 0:
            if (depth := latest.pop("depth", None)) is None:
                continue
            if replaying:
                yield Capture(from_disparity(depth), V1_INFRARED)
            else:
                yield Capture(depth, V1_COLOR, latest.get("color"))


def from_disparity(raw: NDArray[np.float32]) -> NDArray[np.float32]:
    """Millimetres from Kinect v1's 11-bit values, by Nicolas Burrus's fit. Its 2047, for holes, gives 0."""
    per_metre = np.float32(3.3309495161) - np.float32(0.0030711016) * raw
    return np.where(per_metre > 0.1, 1000 / per_metre.clip(0.1), 0).astype(np.float32)


def freenect2_frames(freenect2: Any) -> Frames:
    """Kinect v2, undistorted and registered by libfreenect2 with the sensor's own calibration."""
    try:
        device = freenect2.Device()
    except freenect2.NoDeviceError:
        raise SensorLost(NOT_FOUND) from None
    # The binding's own queue raises inside the driver's thread once it is 16 frames behind.
    arrived: SimpleQueue[tuple[Any, Any]] = SimpleQueue()
    with ExitStack() as cleanup:
        cleanup.callback(device.close)
        device.start(lambda kind, frame: arrived.put((kind, frame)))
        cleanup.callback(device.stop)
        lens = device.ir_camera_params
        width, height = V2_INFRARED.width, V2_INFRARED.height
        calibration = Calibration(width, height, lens.fx, lens.fy, width - 1 - lens.cx, lens.cy)
        latest: dict[Any, Any] = {}
        while True:
            latest.update([arrived.get()])
            if arrived.empty() and freenect2.FrameType.Color in latest and freenect2.FrameType.Depth in latest:
                raw_color, raw_depth = latest[freenect2.FrameType.Color], latest.pop(freenect2.FrameType.Depth)
                depth, color = device.registration.apply(raw_color, raw_depth)
                channels = [2, 1, 0] if color.format == freenect2.FrameFormat.BGRX else [0, 1, 2]
                # A Kinect v2 sends mirror images, which would turn a left foot into a right one.
                rgb = np.ascontiguousarray(color.to_array()[:, ::-1, channels])
                yield Capture(_without_invalid(depth.to_array()[:, ::-1]), calibration, rgb)


def pyfreenect2_frames(pyfreenect2: Any) -> Frames:
    """Kinect v2, depth alone: this binding has neither registration nor the sensor's calibration."""
    if pyfreenect2.numberOfDevices() == 0:
        raise SensorLost(NOT_FOUND)
    device = pyfreenect2.Freenect2Device(pyfreenect2.getDefaultDeviceSerialNumber())
    listener = pyfreenect2.SyncMultiFrameListener(pyfreenect2.Frame.DEPTH)
    device.setColorFrameListener(listener)
    device.setIrAndDepthFrameListener(listener)
    device.start()
    try:
        while True:
            frames = listener.waitForNewFrame()
            # Each float's four bytes, in rows that the binding has already flipped out of the mirror.
            quads = frames.getFrame(pyfreenect2.Frame.DEPTH).getDepthData()
            yield Capture(_without_invalid(np.ascontiguousarray(quads).view(np.float32)[..., 0]), V2_INFRARED)
    finally:
        device.stop()


def _without_invalid(depth: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.ascontiguousarray(np.where(np.isfinite(depth) & (depth > 0), depth, 0), np.float32)


# By the name of the binding's module, best first.
DRIVERS: dict[str, Callable[[Any], Frames]] = {
    "freenect2": freenect2_frames,
    "pyfreenect2": pyfreenect2_frames,
    "freenect": freenect_frames,
}
