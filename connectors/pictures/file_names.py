"""Times and places in file names: a pattern that the user states, and camtrapR's."""

import re
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import CameraMetadata

_CAMTRAPR = re.compile(r"(.+?)__(?:(.+?)__)?(\d{4}-\d\d-\d\d__\d\d-\d\d-\d\d)\(\d+\)")
_FIELDS = {"Y": r"\d{4}", "b": "[A-Za-z]{3}", "p": "[AaPp][Mm]", "j": r"\d{3}", "z": r"Z|[+-]\d\d:?\d\d"}
_FIELDS |= dict.fromkeys("ymdHIMS", r"\d\d")
_NEEDED = {"year (%Y)": "Yy", "month (%m)": "mbj", "day (%d)": "dj", "hour (%H)": "HI", "minute (%M)": "M"}
_MAX_WILDCARDS = 3


def check_name_pattern(pattern: str) -> None:
    """Raise WildprintError unless the pattern fixes a time to the minute."""
    _compile(pattern)


def with_name(metadata: CameraMetadata, path: str, pattern: str | None) -> CameraMetadata:
    """Add what the name says. A stated pattern overrules the file's own time; camtrapR's name only stands in."""
    name = path.rpartition("/")[2]
    if "__" in name and (match := _CAMTRAPR.match(name)):
        time = metadata.camera_time or _parse(match[3], "%Y-%m-%d__%H-%M-%S")
        metadata = replace(metadata, camera_time=time, station=match[1], camera=match[2])
    if pattern:
        expression, fields = _compile(pattern)
        if (match := expression.search(name)) and (time := _parse(" ".join(match.groups()), fields)):
            metadata = replace(metadata, camera_time=time)
    return metadata


@lru_cache(maxsize=16)
def _compile(pattern: str) -> tuple[re.Pattern[str], str]:
    """An expression that finds the pattern's fields anywhere in a name, and the strptime format for them."""
    codes = re.findall("%(.?)", pattern)
    problem = next((f"has no {what}" for what, any_of in _NEEDED.items() if not set(codes) & set(any_of)), None)
    if "I" in codes and "p" not in codes:
        problem = "has a 12-hour clock (%I) but no AM or PM (%p)"
    if pattern.count("*") > _MAX_WILDCARDS:
        problem = f"has more than {_MAX_WILDCARDS} wildcards"
    for code in codes:
        if code not in _FIELDS:
            problem = f"has %{code}, which is none of {' '.join('%' + known for known in _FIELDS)}"
        elif codes.count(code) > 1:
            problem = f"has %{code} twice"
    if problem:
        raise WildprintError(f"the file-name pattern {pattern!r} {problem}")
    pieces = re.split(r"(%.|\*|\?)", pattern.strip("*"))
    wildcards = {"*": ".*?", "?": "."}
    expression = "".join(
        f"({_FIELDS[piece[1]]})" if piece.startswith("%") else wildcards.get(piece, re.escape(piece))
        for piece in pieces
    )
    # Starting inside a run of digits would read a camera's number as part of the date.
    start = r"(?<!\d)" if pieces[0] == "" and pieces[1] != "?" else ""
    return re.compile(start + expression, re.IGNORECASE), " ".join("%" + code for code in codes)


def _parse(text: str, fields: str) -> datetime | None:
    try:
        return datetime.strptime(text, fields)
    except ValueError:
        return None
