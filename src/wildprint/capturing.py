"""Guides a person with a Kinect, and saves one capture for each print."""

import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from wildprint.connectors.kinect import Kinect, SensorLost
from wildprint.connectors.rgbd.writing import prepare_folder, write_capture
from wildprint.connectors.sources.listings import side_name
from wildprint.pipeline.capture import Recorder
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.rgbd import Capture

RETRY_S = 1.0


def record(
    folder: Path,
    *,
    trail: str | None = None,
    foot: str | None = None,
    count: int | None = None,
    driver: str | None = None,
    wait: float = 300,
    on_saved: Callable[[Path], None] = lambda path: None,
) -> list[Path]:
    """Until Ctrl-C, or `count` prints."""
    kinect, recorder = Kinect(driver), Recorder()
    saved: list[Path] = []
    prepared = False
    with suppress(KeyboardInterrupt), _status_line() as say, closing(_through_outages(kinect, wait, say)) as frames:
        say("Looking for a Kinect")
        for frame in frames:
            advice, finished = recorder.see(frame)
            try:
                if not prepared:  # so that a wrong folder is refused before anyone has held still for it
                    prepare_folder(folder, frame.calibration)
                    prepared = True
                if finished:
                    now = datetime.now().astimezone()
                    noted = replace(finished, captured_at=now, trail=trail, foot=side_name(foot or ""))
                    saved.append(write_capture(folder, f"{now:%Y%m%d-%H%M%S-%f}"[:-3], noted))
                    on_saved(saved[-1])
            except OSError as error:
                raise WildprintError(f"cannot save captures in {folder}: {error.strerror}") from None
            if len(saved) == count:
                break
            say(advice)
    return saved


def _through_outages(kinect: Kinect, wait: float, say: Callable[[str], None]) -> Generator[Capture, None, None]:
    last_seen = time.monotonic()
    while True:
        try:
            for frame in kinect.frames():
                yield frame
                last_seen = time.monotonic()
        except SensorLost as lost:
            problem = f"{lost}; check its USB cable and its power supply"
            if time.monotonic() - last_seen >= wait:
                raise WildprintError(problem) from None
            say(f"Waiting: {problem}")
            time.sleep(RETRY_S)


@contextmanager
def _status_line() -> Iterator[Callable[[str], None]]:
    """Shows the latest message: in place on a terminal, and as a line whenever it changes elsewhere."""
    console, shown = Console(stderr=True, soft_wrap=True), ""

    def say(message: str) -> None:
        nonlocal shown
        if message != shown:
            shown = message
            if console.is_terminal:
                live.update(Text(message), refresh=True)
            else:
                console.print(Text(message))

    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=sys.stdout.isatty()) as live:
        yield say
