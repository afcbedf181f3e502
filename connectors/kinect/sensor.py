"""A Kinect whose driver runs in a process of its own.

When the cable is pulled, a driver may wait for ever while holding the GIL, or abort; and one never looks for
sensors again. A new process cures all three.
"""

import importlib
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib.util import find_spec
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from wildprint.connectors.kinect.drivers import DRIVERS, SensorLost
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.rgbd import Capture

FIRST_FRAME_S = 20.0
NEXT_FRAME_S = 3.0
_CLOSING_S = 1.0
HOW_TO_INSTALL = (
    "For a Kinect v1, install libfreenect (apt install libfreenect-dev, or brew install libfreenect), then "
    "pip install freenect. For a v2, build github.com/OpenKinect/libfreenect2, then pip install freenect2."
)


class Kinect:
    """Whichever sensor the named driver, or any installed one, can find."""

    def __init__(self, driver: str | None = None) -> None:
        if driver is not None and driver.lower() not in DRIVERS:
            raise WildprintError(f"there is no driver named {driver!r}; choose from {', '.join(DRIVERS)}")
        self.drivers = [name for name in ([driver.lower()] if driver else DRIVERS) if find_spec(name)]
        if not self.drivers:
            raise WildprintError(f"no {driver or 'Kinect'} driver is installed. {HOW_TO_INSTALL}")

    def frames(self) -> Iterator[Capture]:
        """Fresh frames, skipping those that the caller is too slow for, until SensorLost. Call again to reconnect."""
        failures: list[WildprintError] = []
        for driver in self.drivers:
            connected = False
            try:
                for frame in _frames_from(driver):
                    connected = True
                    yield frame
            except WildprintError as failure:
                if connected:
                    raise
                failures.append(failure)
        raise next((failure for failure in failures if isinstance(failure, SensorLost)), failures[0])


def _frames_from(driver: str) -> Iterator[Capture]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with tempfile.NamedTemporaryFile() as log:
        process = context.Process(target=_serve, args=(driver, theirs, log.name), daemon=True)
        _start_deaf_to_ctrl_c(process)
        theirs.close()
        try:
            patience = FIRST_FRAME_S
            while isinstance(answer := _ask(ours, patience), Capture):
                yield answer
                patience = NEXT_FRAME_S
            # The driver's last words often tell what to do, such as LIBUSB_ERROR_ACCESS.
            said = Path(log.name).read_text(errors="replace").strip().rpartition("\n")[2]
            raise type(answer)(f"{answer} ({driver}: {said:.200})" if said else str(answer))
        finally:
            ours.close()
            process.join(_CLOSING_S)
            process.kill()
            process.join()


def _start_deaf_to_ctrl_c(process: BaseProcess) -> None:
    """Ctrl-C is for the parent, which then closes the pipe. The child inherits the blocked signal."""
    resource_tracker.ensure_running()  # starting it later would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _ask(pipe: Connection, patience: float) -> Capture | WildprintError:
    answer: Capture | WildprintError = SensorLost("the Kinect sends no frames")
    with suppress(OSError):  # the driver may have left an error and gone
        pipe.send(None)
    with suppress(EOFError, OSError):
        if pipe.poll(patience):
            answer = pipe.recv()
    return answer


def _serve(driver: str, pipe: Connection, log: str) -> None:
    """In the driver's process: keep the sensor streaming, and answer each request with the next frame."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(os.open(log, os.O_WRONLY), 2)
    try:
        binding = importlib.import_module(driver)
    except (ImportError, OSError, ValueError) as error:
        pipe.send(WildprintError(f"the {driver} driver cannot be loaded ({error}). {HOW_TO_INSTALL}"))
        return
    try:
        with closing(DRIVERS[driver](binding)) as frames, suppress(EOFError, ConnectionError):
            for frame in frames:
                if pipe.poll():
                    pipe.recv()
                    pipe.send(frame)
    except SensorLost as lost:
        pipe.send(lost)
