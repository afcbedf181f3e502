"""`wildprint capture`."""

import os
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wildprint.schemas.errors import WildprintError

if TYPE_CHECKING:
    from wildprint.connectors.kinect import Kinect
    from wildprint.schemas.rgbd import Capture

RETRY_S = 1.0


def capture(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to save; `run` and `watch` read it.")],
    trail: Annotated[str | None, typer.Option(help="A name for these prints, if one animal left them all.")] = None,
    foot: Annotated[str | None, typer.Option(help="Which foot they are, such as left-hind.")] = None,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many prints.")] = None,
    driver: Annotated[str | None, typer.Option(help="freenect (v1), freenect2 or pyfreenect2 (v2).")] = None,
    wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for a sensor that is unplugged.")] = 300,
) -> None:
    """Record footprints from a Kinect, until Ctrl-C. Prints the path of each capture."""
    from wildprint.connectors.kinect import Kinect
    from wildprint.connectors.rgbd.writing import prepare_folder, write_capture
    from wildprint.connectors.sources.listings import side_name
    from wildprint.pipeline.capture import Recorder

    kinect, recorder = Kinect(driver), Recorder()
    saved, prepared = 0, False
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
                    path = write_capture(folder, f"{now:%Y%m%d-%H%M%S-%f}"[:-3], noted)
                    saved += 1
                    print(path, flush=True)
                    if sys.stderr.isatty():  # a bell, for someone who is looking at the ground
                        os.write(2, b"\a")
            except OSError as error:
                raise WildprintError(f"cannot save captures in {folder}: {error.strerror}") from None
            if saved == count:
                break
            say(advice)
    print(f"{saved} print{'' if saved == 1 else 's'} saved in {folder}", file=sys.stderr)


def _through_outages(kinect: "Kinect", wait: float, say: Callable[[str], None]) -> Generator["Capture", None, None]:
    from wildprint.connectors.kinect import SensorLost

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
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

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
