"""The record table and station table of the R package camtrapR (Niedballa and others 2016)."""

from itertools import chain, zip_longest

from wildprint.connectors.exports.codes import recode, survives_guessing
from wildprint.connectors.exports.draft import Draft
from wildprint.connectors.exports.histories import keep_captures, station_spells
from wildprint.connectors.exports.places import stations_in_metres

RECORDS = "recordTableIndividual.csv"
STATIONS = "camtraps.csv"

_RECORDS = """
SELECT
    station_code AS Station,
    coalesce(stored.project_species(), species, 'unknown') AS Species,
    individual_code AS Individual,
    strftime(local_start, '%Y-%m-%d %H:%M:%S') AS DateTimeOriginal,
    strftime(local_start, '%Y-%m-%d') AS Date,
    strftime(local_start, '%H:%M:%S') AS Time,
    since AS "delta.time.secs",
    round(since / 60, 1) AS "delta.time.mins",
    round(since / 3600, 1) AS "delta.time.hours",
    round(since / 86400, 1) AS "delta.time.days",
    parse_dirpath(path, 'forward_slash') AS Directory,
    parse_filename(path, 'forward_slash') AS FileName
FROM (
    SELECT
        *,
        coalesce(epoch(started_at), epoch(local_start)) AS second,
        coalesce(second - lag(second) OVER (PARTITION BY station, individual ORDER BY second), 0)::BIGINT AS since
    FROM kept
)
JOIN station_codes USING (station) JOIN individual_codes USING (individual)
ORDER BY Station, Individual, local_start, encounter_id
"""

_READING = """
In R, with the tables read by read.csv(..., na.strings = ""):

cameraOperation(camtraps, setupCol = "Setup_date", retrievalCol = "Retrieval_date",
                hasProblems = {}, dateFormat = "ymd HMS")
"""


def write(draft: Draft) -> None:
    spells, places = station_spells(draft), stations_in_metres(draft)
    keep_captures(draft)
    # camtrapR joins a station's name to a camera's or session's with two underscores.
    codes = recode(
        draft, individual=survives_guessing, station=lambda name: survives_guessing(name) and "__" not in name
    )
    draft.write_query(RECORDS, _RECORDS)
    if not spells:
        draft.note("No deployment has a start and an end, so there is no table of stations.")
        return

    gaps = max(map(len, spells.values())) - 1
    header = ["Station", "utm_x", "utm_y", "Setup_date", "Retrieval_date"]
    header += [f"Problem{number}_{end}" for number in range(1, gaps + 1) for end in ("from", "to")]
    rows = []
    for station, own in spells.items():
        setup, *problems, retrieval = (f"{edge:%Y-%m-%d %H:%M:%S}" for edge in chain(*own))
        cells = codes["station"][station], *places.get(station, (None, None)), setup, retrieval, *problems
        rows.append([cell for cell, _ in zip_longest(cells, header)])
    draft.write_table(STATIONS, header, rows)
    draft.wrote(len(rows), "stations")
    draft.reading = _READING.format("TRUE" if gaps else "FALSE")
