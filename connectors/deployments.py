"""Deployments from a table (wildprint's, camtrapR's or Camtrap DP's) or from a Camtrap DP package."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime, time, timedelta, tzinfo
from functools import partial
from itertools import pairwise
from pathlib import Path

from wildprint.connectors.clocks import checked_clock_offset, parse_clock_offset, parse_zone, zone_name
from wildprint.connectors.sources.camtrap import resource_path
from wildprint.connectors.spellings import parse_degrees
from wildprint.connectors.tables import Table, read_table
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import Deployment

_PROBLEMS = [(f"problem{n}_from", f"problem{n}_to") for n in range(1, 21)]  # camtrapR's breakdowns
_COLUMNS = {
    "station": ("station id", "station name", "location name", "location", "site", "site id", "trap"),
    "location_id": (),
    "camera": ("camera id", "camera name", "serial", "serial number", "camera serial", "folder"),
    "deployment_id": (),
    "latitude": ("lat", "decimal latitude"),
    "longitude": ("lon", "long", "lng", "decimal longitude"),
    "easting": ("utm x", "utm e", "x"),
    "northing": ("utm y", "utm n", "y"),
    "started_at": ("start", "started", "start date", "deployment start", "setup date", "setup", "from"),
    "start_time": ("setup time",),
    "ended_at": ("end", "ended", "end date", "deployment end", "retrieval date", "retrieval", "to", "until"),
    "end_time": ("retrieval time",),
    "timezone": ("zone", "tz", "utc offset"),
    "clock_offset": ("clock correction",),
    "offset": ("time offset",),
    "clock_offset_s": ("clock offset seconds",),
    **{name: () for pair in _PROBLEMS for name in pair},
}
_END_OF_DAY = time(23, 59, 59)
_YEARS = range(1900, 2200)
_SECOND = timedelta(seconds=1)


def read_deployments(path: str | Path) -> list[Deployment]:
    """One deployment a row, or more where camtrapR's Problem columns interrupt it."""
    path = Path(path)
    table_path = resource_path(path, "deployments") if path.suffix.lower() == ".json" else path
    if table_path is None:
        raise WildprintError(f"{path} names no 'deployments' table inside its own folder")
    table = read_table(table_path, (), list(_COLUMNS), _COLUMNS)
    if not any(name in table for name in ("station", "camera", "deployment_id")):
        raise WildprintError(
            f"{path} has no 'station' or 'camera' column; its header is {', '.join(table.header)!r:.200}"
        )
    if "offset" in table:
        raise WildprintError(
            f"{path}: an offset may be from UTC or the clock's error; name it timezone or clock_offset"
        )
    if not table.rows:
        raise WildprintError(f"{table.path} lists no deployments")

    zones = table.parsed("timezone", parse_zone)
    starts = table.times("started_at", clock="start_time")
    ends = table.times("ended_at", clock="end_time", bare_day=_END_OF_DAY)
    zones = [zone or _zone_of(start) or _zone_of(end) for zone, start, end in zip(zones, starts, ends, strict=True)]
    rows = zip(
        _names(table),
        _pairs(table, "latitude", "longitude"),
        _local(table, starts, zones),
        _local(table, ends, zones),
        zones,
        _clock_offsets(table),
        _pairs(table, "easting", "northing"),
        strict=True,
    )
    deployments = [
        Deployment(camera, station, north, east, start, end, zone_name(zone) if zone else None, offset, x, y)
        for (camera, station), (north, east), start, end, zone, offset, (x, y) in rows
    ]
    for row, stay in enumerate(deployments):
        if stay.started_at and stay.ended_at and stay.ended_at < stay.started_at:
            raise table.error(row, f"it ends ({stay.ended_at}) before it starts ({stay.started_at})")
    return _without_breakdowns(table, _one_place_at_a_time(table, deployments), zones)


def _names(table: Table) -> list[tuple[str, str]]:
    """Each row's camera and station. Where one is missing, the other names it, as a folder would."""
    columns = map(table.tidy, ("camera", "station", "location_id", "deployment_id"))
    names = []
    for row, (camera, station, location, own_id) in enumerate(zip(*columns, strict=True)):
        if "location_id" in table or "station" not in table:  # Camtrap DP, where NA is missing
            camera, station, location = (None if name == "NA" else name for name in (camera, station, location))
            camera = camera or own_id
        station = station or location or (own_id if "station" not in table else None)
        if not (camera or station):
            raise table.error(row, "it names neither a station nor a camera")
        names.append((str(camera or station).replace("\\", "/"), str(station or camera)))
    return names


def _pairs(table: Table, first: str, second: str) -> list[tuple[float | None, float | None]]:
    parsers = {"latitude": partial(parse_degrees, "NS", 90), "longitude": partial(parse_degrees, "EW", 180)}
    firsts, seconds = (table.parsed(name, parsers.get(name, table.number)) for name in (first, second))
    pairs = list(zip(firsts, seconds, strict=True))
    for row, pair in enumerate(pairs):
        if pair.count(None) == 1:
            raise table.error(row, f"a place needs both {first} and {second}")
    values = [value for pair in pairs for value in pair if value is not None]
    if first == "easting" and any(value % 1 for value in values) and max(map(abs, values)) <= 180:
        raise WildprintError(f"{table.path}: its x and y look like degrees; name them longitude and latitude")
    return pairs


def _clock_offsets(table: Table) -> list[int]:
    typed = table.parsed("clock_offset", parse_clock_offset)
    seconds = table.parsed("clock_offset_s", lambda text: checked_clock_offset(table.number(text)))
    return [first or second or 0 for first, second in zip(typed, seconds, strict=True)]


def _zone_of(when: datetime | None) -> tzinfo | None:
    return when.tzinfo if when else None


def _local(table: Table, times: list[datetime | None], zones: list[tzinfo | None]) -> list[datetime | None]:
    local = []
    for row, (when, zone) in enumerate(zip(times, zones, strict=True)):
        if when and when.year not in _YEARS:
            raise table.error(row, f"the year {when.year} cannot be right")
        if when and when.tzinfo and zone:
            when = when.astimezone(zone)
        local.append(when.replace(tzinfo=None) if when else None)
    return local


def _one_place_at_a_time(table: Table, deployments: list[Deployment]) -> list[Deployment]:
    """Close each stay where the camera's next begins, and refuse true overlaps."""
    stays = list(deployments)
    rows_of = defaultdict(list)
    for row in sorted(range(len(stays)), key=lambda row: stays[row].started_at or datetime.min):
        rows_of[stays[row].camera.lower()].append(row)
    for rows in rows_of.values():
        for earlier, later in pairwise(rows):
            start, end = stays[later].started_at, stays[earlier].ended_at
            if start and end and end <= start:
                continue
            distinct = start is not None and start != stays[earlier].started_at
            if start and distinct and end in (None, datetime.combine(start, _END_OF_DAY)):
                if end and start.time() == time.min:  # moved on a day with no hour given
                    start = start.replace(hour=12)
                stays[earlier] = replace(stays[earlier], ended_at=start)
                stays[later] = replace(stays[later], started_at=start)
            elif _is_camtrapr(table) and not all("/" in stay.camera for stay in deployments):
                # Its cameras may be numbered afresh at each station, and lie in STATION/CAMERA folders.
                if stays[earlier].station == stays[later].station:
                    raise _overlap(table, stays, earlier, later)
                renamed = [replace(stay, camera=f"{stay.station}/{stay.camera}") for stay in deployments]
                return _one_place_at_a_time(table, renamed)
            else:
                raise _overlap(table, stays, earlier, later)
    return stays


def _is_camtrapr(table: Table) -> bool:
    return any(re.fullmatch("setup.?date", written, re.IGNORECASE) for written in table.header)


def _overlap(table: Table, stays: list[Deployment], earlier: int, later: int) -> WildprintError:
    return table.error(
        later,
        f"camera {stays[later].camera!r} is still at {stays[earlier].station!r} (line {table.lines[earlier]}); "
        "correct the dates, or give each camera its own name, such as its serial number or STATION/FOLDER",
    )


def _without_breakdowns(table: Table, deployments: list[Deployment], zones: list[tzinfo | None]) -> list[Deployment]:
    """Days when a camera was out of order are no survey effort."""
    pieces = [[stay] for stay in deployments]
    for first, last in _PROBLEMS:
        if first not in table:
            continue
        froms = _local(table, table.times(first), zones)
        tos = _local(table, table.times(last, bare_day=_END_OF_DAY), zones)
        for row, (broke, mended) in enumerate(zip(froms, tos, strict=True)):
            if broke and mended and mended < broke:
                raise table.error(row, f"{last} is before {first}")
            if broke:
                pieces[row] = [part for stay in pieces[row] for part in _working_parts(stay, broke, mended)]
    # A camera that never worked keeps its station, for no time.
    return [
        part
        for stay, parts in zip(deployments, pieces, strict=True)
        for part in parts or [replace(stay, ended_at=stay.started_at)]
    ]


def _working_parts(stay: Deployment, broke: datetime, mended: datetime | None) -> list[Deployment]:
    start, end = stay.started_at or datetime.min, stay.ended_at or datetime.max
    if broke > end or (mended and mended < start):
        return [stay]
    before = [replace(stay, ended_at=broke - _SECOND)] if start < broke else []
    return before + ([replace(stay, started_at=mended + _SECOND)] if mended and mended < end else [])
