"""`wildprint capture`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from wildprint.commands.common import counted, say


def capture(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to save; `run` and `watch` read it.")],
    trail: Annotated[str | None, typer.Option(help="A name for these prints, if one animal left them all.")] = None,
    foot: Annotated[str | None, typer.Option(help="Which foot they are, such as left-hind.")] = None,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many prints.")] = None,
    driver: Annotated[str | None, typer.Option(help="freenect (v1), freenect2 or pyfreenect2 (v2).")] = None,
    wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for a sensor that is unplugged.")] = 300,
) -> None:
    """Record footprints from a Kinect, until Ctrl-C. Prints the path of each capture."""
    from wildprint.capturing import record

    def announce(path: Path) -> None:
        print(path, flush=True)
        if sys.stderr.isatty():  # a bell, for someone who is looking at the ground
            os.write(2, b"\a")

    saved = record(folder, trail=trail, foot=foot, count=count, driver=driver, wait=wait, on_saved=announce)
    say(f"{counted(len(saved), 'print')} saved in {folder}")
