"""Behaves as the py3freenect2 fork's source says that it does."""

import threading

import numpy as np
import scene


def numberOfDevices():
    return int(scene.plugged_in())


def getDefaultDeviceSerialNumber():
    return "012345678901"


class Freenect2Device:
    def __init__(self, serialNumber, pipeline=None):
        assert isinstance(serialNumber, str)

    def setColorFrameListener(self, listener):
        print("listener capsule : ", listener)

    def setIrAndDepthFrameListener(self, listener):
        self._listener = listener

    def start(self):
        self._listener.frames = scene.frames()

    def stop(self):
        (scene.FOLDER / "stopped").touch()


class SyncMultiFrameListener:
    def __init__(self, *types):
        self._types = types

    def waitForNewFrame(self):
        for depth, _ in self.frames:
            return FrameMap({Frame.DEPTH: Frame(depth)} if Frame.DEPTH in self._types else {})
        threading.Event().wait()  # it has no time-out


class FrameMap(dict):
    getFrame = dict.__getitem__


class Frame:
    COLOR, IR, DEPTH = 1, 2, 4

    def __init__(self, depth):
        self._mirrored = np.fliplr(depth).copy()

    def getDepthData(self):
        return np.fliplr(self._mirrored[..., None].view(np.uint8))
