"""The registered mode of the freenect binding, which fakenect cannot replay."""

import numpy as np
import scene

RESOLUTION_MEDIUM, VIDEO_RGB, DEPTH_11BIT, DEPTH_REGISTERED = 1, 0, 0, 4


def init():
    return {"frames": scene.frames()}


def open_device(context, index):
    return context if scene.plugged_in() else None


def set_depth_mode(device, resolution, mode):
    assert mode == DEPTH_REGISTERED


def set_depth_callback(device, callback):
    device["depth"] = callback


def set_video_callback(device, callback):
    device["video"] = callback


def process_events(context):
    for depth, color in context["frames"]:
        for stream, buffer in (("video", color.copy()), ("depth", depth.astype(np.uint16))):
            context[stream](context, buffer, 0)
            buffer[:] = 0  # the driver uses it again
        return 0
    return -1


def shutdown(context):
    (scene.FOLDER / "stopped").touch()


set_video_mode = start_depth = start_video = close_device = lambda *_: 0
