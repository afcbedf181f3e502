"""Where the measuring data lies."""

import os
from pathlib import Path

DATA = Path(os.environ.get("WILDPRINT_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()


class Unavailable(Exception):
    """A benchmark lacks its data or a peer, and is skipped."""


def data(relative: str) -> Path:
    if not (DATA / relative).exists():
        raise Unavailable(f"{relative} is not in {DATA}; set WILDPRINT_DATA")
    return DATA / relative
