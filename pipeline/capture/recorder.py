"""Deciding, frame by frame, when to keep a print."""

from typing import NamedTuple

from wildprint.pipeline.capture.guidance import aim
from wildprint.pipeline.capture.merging import merge
from wildprint.pipeline.capture.steadiness import View
from wildprint.schemas.rgbd import Capture

FRAMES_MERGED = 10
FRAMES_AWAY = 10  # in a row without a good view, before the next print is looked for
MOVE_ON = "Move on to the next print"
HOLD_STILL = "Hold still"


class Step(NamedTuple):
    advice: str
    finished: Capture | None = None


class Recorder:
    """Give it every frame. It finishes one capture each time the sensor comes to rest over another print."""

    def __init__(self) -> None:
        self._steady: list[Capture] = []
        self._view: View | None = None
        self._last_kept: View | None = None
        self._away = FRAMES_AWAY

    def see(self, frame: Capture) -> Step:
        found = aim(frame)
        if self._away < FRAMES_AWAY:
            self._away = self._away + 1 if isinstance(found, str) else 0
            return Step(MOVE_ON)
        if isinstance(found, str):
            self._view = None
            return Step(found)
        if self._view is None or not self._view.holds(frame, found):
            self._view, self._steady = View(frame, found), []
        self._steady.append(frame)
        if len(self._steady) < FRAMES_MERGED:
            return Step(HOLD_STILL)

        merged = merge(self._steady)
        self._view, self._steady, self._away = None, [], 0
        if self._last_kept and self._last_kept.holds(merged, found):  # something only passed before the sensor
            return Step(MOVE_ON)
        self._last_kept = View(merged, found)
        return Step(MOVE_ON, merged)
