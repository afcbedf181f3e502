"""Where the cameras stood: in metres for analysis, and in coarse degrees for sharing."""

import math
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wildprint.connectors.exports.draft import Draft
from wildprint.schemas.errors import WildprintError

if TYPE_CHECKING:
    from pyproj import Transformer

DECIMALS_SHARED = 1
UNCERTAINTY_M = math.ceil(math.sqrt(2) * 111_700 * 10**-DECIMALS_SHARED / 2)  # to the corner of a cell, anywhere
WIDEST_STATION_M = 250

_DEGREES = "EPSG:4326"

Point = tuple[float, float]  # east, then north


def register_shared_places(draft: Draft) -> None:
    """Makes the table `places` of deployment_id, latitude and longitude."""
    decimals = 6 if draft.options.exact_coordinates else DECIMALS_SHARED
    rows = [
        {"deployment_id": key, "latitude": round(north, decimals), "longitude": round(east, decimals)}
        for key, (east, north) in _in_degrees(draft).items()
    ]
    schema = pa.schema({"deployment_id": pa.int64(), "latitude": pa.float64(), "longitude": pa.float64()})
    draft.connection.register("places", pa.Table.from_pylist(rows, schema))
    if rows and not draft.options.exact_coordinates:
        draft.note(f"Coordinates are rounded to {10**-decimals} degrees; --exact-coordinates keeps them.")
    if draft.count("deployments ANTI JOIN places USING (deployment_id) WHERE easting IS NOT NULL"):
        draft.note("Eastings and northings become degrees only with --crs, such as --crs EPSG:32644.")


def stations_in_metres(draft: Draft) -> dict[str, Point]:
    """The mean place of each station's cameras: as given in metres, or else projected from degrees to UTM."""
    places, degrees, system = _in_metres(draft), _in_degrees(draft), draft.options.crs or "the deployments' own grid"
    if len(degrees) > len(places):
        east = np.degrees(np.angle(np.exp(1j * np.radians([east for east, _ in degrees.values()])).mean()))
        north = np.mean([north for _, north in degrees.values()])
        zone = int((east + 180) // 6) % 60 + 1
        code = f"EPSG:{(32600 if north >= 0 else 32700) + zone}"
        project, system = _transformer(_DEGREES, code), f"UTM zone {zone}{'N' if north >= 0 else 'S'} ({code})"
        places = {key: project.transform(*point) for key, point in degrees.items()}
    cameras = defaultdict(list)
    for key, station in draft.rows("SELECT deployment_id, station FROM deployments"):
        if key in places:
            cameras[station].append(places[key])
    for station, points in cameras.items():
        if not np.isfinite(points).all():
            raise WildprintError(f"station {station} is too far from the others for one map; check its coordinates")
        if (width := math.hypot(*np.ptp(points, axis=0))) > WIDEST_STATION_M:
            raise WildprintError(f"the cameras of station {station} are {width:,.0f} m apart; name each place apart")
    if cameras:
        draft.note(f"Coordinates are exact, in metres of {system}. Mind whom you share them with.")
    return {station: tuple(np.mean(points, axis=0).round(1).tolist()) for station, points in cameras.items()}


def _in_metres(draft: Draft) -> dict[int, Point]:
    rows = draft.rows("SELECT deployment_id, easting, northing FROM deployments WHERE easting IS NOT NULL")
    return {key: (east, north) for key, east, north in rows}


def _in_degrees(draft: Draft) -> dict[int, Point]:
    places = {}
    if crs := draft.options.crs:
        unproject = _transformer(crs, _DEGREES)
        places = {key: unproject.transform(*point) for key, point in _in_metres(draft).items()}
        if not np.isfinite(list(places.values())).all():
            raise WildprintError(f"the deployments' eastings and northings lie outside {crs}")
    rows = draft.rows("SELECT deployment_id, longitude, latitude FROM deployments WHERE latitude IS NOT NULL")
    return places | {key: (east, north) for key, east, north in rows}


def _transformer(source: str, target: str) -> "Transformer":
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        transformer = Transformer.from_crs(source, target, always_xy=True)
    except ProjError:
        raise WildprintError(f"{source} is no coordinate system; give a code such as EPSG:32644") from None
    if source != _DEGREES and not (transformer.source_crs and transformer.source_crs.is_projected):
        raise WildprintError(f"{source} is not in metres; --crs names the grid of the eastings and northings")
    return transformer
