"""A Camera Trap Data Package, version 1.0 (https://camtrap-dp.tdwg.org)."""

import json
import mimetypes
import posixpath
from datetime import UTC, datetime
from importlib.metadata import version

import pyarrow as pa

from wildprint.connectors.exports import camtrap_tables as tables
from wildprint.connectors.exports.codes import recode
from wildprint.connectors.exports.draft import Draft
from wildprint.connectors.exports.flanks import possible_doubles
from wildprint.connectors.exports.places import DECIMALS_SHARED, UNCERTAINTY_M, register_shared_places
from wildprint.connectors.spreadsheets import as_text

STANDARD = "https://raw.githubusercontent.com/tdwg/camtrap-dp/1.0.2"
_MISSING = ("NA", "NaN", "nan")


def write(draft: Draft) -> None:
    register_shared_places(draft)
    draft.connection.execute(tables.SELECTION)
    draft.drop("deployments with no latitude and longitude", "latitude IS NULL", table="stays")
    draft.drop("deployments with no time zone", "zone IS NULL", table="stays")
    draft.drop("deployments with no dates and no dated file", "opens IS NULL OR closes IS NULL", table="stays")
    if not draft.count("stays"):
        raise draft.refuse(
            "Camtrap DP needs deployments with a place and a zone; set them with `wildprint deployments`"
        )
    draft.drop("files with no date", "local_time IS NULL", table="frames")
    draft.drop("files of no deployment", "deployment_id IS NULL", table="frames")
    draft.drop("files of those deployments", "deployment_id NOT IN (SELECT deployment_id FROM stays)", table="frames")
    draft.drop("files dated outside their deployment", "outside_deployment", table="frames")
    draft.drop("trails of footprints", "kind = 'print'")
    draft.drop(
        "encounters in the files left out",
        "encounter_id NOT IN (SELECT encounter_id FROM seen SEMI JOIN frames USING (media_id))",
    )
    draft.left_out(draft.count("kept WHERE individual IS NULL"), "identities of unreviewed encounters")
    if doubles := possible_doubles(draft):
        draft.note("Individuals that may be the unlinked flank of another are tagged countable:false.")
    recode(draft, **dict.fromkeys(("individual", "station", "camera"), _stays_text))

    uncertainty = None if draft.options.exact_coordinates else UNCERTAINTY_M
    draft.write_query("deployments.csv", tables.DEPLOYMENTS, uncertainty)
    draft.connection.register("media_types", _media_types(draft))
    draft.write_query("media.csv", tables.MEDIA, _common_folder(draft))
    draft.write_query("observations.csv", tables.OBSERVATIONS, doubles, f"wildprint {version('wildprint')}")
    text = json.dumps(_package(draft), indent=2, ensure_ascii=False)
    (draft.folder / "datapackage.json").write_text(text + "\n", encoding="utf-8")
    for table, what in (("stays", "deployments"), ("frames", "media"), ("kept", "encounters")):
        draft.wrote(draft.count(table), what)
    draft.note("Before publishing, set the title, contributors, samplingDesign and licenses in datapackage.json.")


def _stays_text(name: str) -> bool:
    return name not in _MISSING and as_text(name) == name


def _media_types(draft: Draft) -> pa.Table:
    suffixes = [suffix for (suffix,) in draft.rows("SELECT DISTINCT suffix FROM frames")]
    types = [mimetypes.guess_type(f"file.{suffix}")[0] for suffix in suffixes]
    return pa.table({"suffix": pa.array(suffixes, pa.string()), "media_type": pa.array(types, pa.string())})


def _common_folder(draft: Draft) -> str:
    """What all paths begin with. It says nothing to a reader of the package, and may name its owner."""
    ends = [path or "" for path in draft.rows("SELECT min(path), max(path) FROM frames")[0]]
    return posixpath.commonprefix(ends).rpartition("/")[0]


def _package(draft: Draft) -> dict[str, object]:
    ((west, south, east, north, start, end),) = draft.rows(
        "SELECT min(longitude), min(latitude), max(longitude), max(latitude), min(opens)::DATE, max(closes)::DATE"
        " FROM stays"
    )
    species = draft.rows(f"SELECT DISTINCT {tables.SPECIES} AS name FROM kept WHERE name IS NOT NULL ORDER BY 1")
    deciders = draft.rows("SELECT DISTINCT made_by FROM derived.effects ORDER BY 1")
    precision = {} if draft.options.exact_coordinates else {"coordinatePrecision": 10**-DECIMALS_SHARED}
    return {
        "resources": [
            {
                "name": name,
                "path": f"{name}.csv",
                "profile": "tabular-data-resource",
                "format": "csv",
                "mediatype": "text/csv",
                "encoding": "utf-8",
                "schema": f"{STANDARD}/{name}-table-schema.json",
            }
            for name in ("deployments", "media", "observations")
        ],
        "profile": f"{STANDARD}/camtrap-dp-profile.json",
        "created": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "contributors": [{"title": name, "role": "contributor"} for (name,) in deciders or [("wildprint",)]],
        "sources": [{"title": "wildprint", "version": version("wildprint")}],
        "project": {
            "title": draft.title,
            "samplingDesign": "targeted",
            "captureMethod": ["activityDetection"],
            "individualAnimals": True,
            "observationLevel": ["media", "event"],
        },
        **precision,
        "spatial": {
            "type": "Polygon",
            "bbox": [west, south, east, north],
            "coordinates": [[[west, south], [east, south], [east, north], [west, north], [west, south]]],
        },
        "temporal": {"start": str(start), "end": str(end)},
        "taxonomic": [{"scientificName": name} for (name,) in species],
    }
