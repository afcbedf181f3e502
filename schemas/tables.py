"""The stored Parquet tables. Users read the views in sql/ instead.

Each table's first column is its key where rows are fetched or replaced by key: 16 hexadecimal digits.
"""

import pyarrow as pa

TEXT = pa.string()
NAIVE_TIME = pa.timestamp("us")
INSTANT = pa.timestamp("us", "UTC")
BYTES = pa.large_binary()
BOX = dict.fromkeys("xywh", pa.float64())

# Where and when, as stated by the file or its listing. Sightings repeat these so that encounters need no large join.
ORIGIN = {
    "path": TEXT,
    "camera_key": TEXT,
    "trail": TEXT,
    "camera_time": NAIVE_TIME,
    "utc_offset_s": pa.int32(),
}

CANDIDATE = pa.struct({"reference_id": TEXT, "score": pa.float32(), "probability": pa.float64()})

_COLUMNS = {
    "files": {
        "path": TEXT,
        "size": pa.int64(),
        "modified_ns": pa.int64(),
        "said": TEXT,  # a digest of what a listing or detector said of it, if anything
        "media_id": TEXT,
        "corrected": pa.bool_(),  # its media was stored already, and took what is said of it now
        "reason": TEXT,  # why it was rejected
        "settled": pa.bool_(),  # false where the next run should try it again though it has not changed
        "run_id": TEXT,
        "processed_at": INSTANT,
    },
    # The content of files that were saved again with other metadata.
    "aliases": {"content_key": TEXT, "media_id": TEXT},
    # Each combination of these that some file has. The views work out the camera and its station from them.
    "cameras": {"camera_key": TEXT, "listed_station": TEXT, "listed_camera": TEXT, "serial": TEXT, "folder": TEXT},
    "media": {
        "media_id": TEXT,
        **ORIGIN,
        "kind": TEXT,  # photo, video, depth or measurements
        "pixels_key": TEXT,  # of a JPEG: the same whatever its metadata
        "time_is_listed": pa.bool_(),
        "size": pa.int64(),
        "width": pa.int32(),
        "height": pa.int32(),
        "make": TEXT,
        "model": TEXT,
        "burst_index": pa.int32(),
        "burst_length": pa.int32(),
        "infrared": pa.bool_(),  # null where no whole frame was decoded
        "sequence": TEXT,  # shared by the frames that may be each other's background; null where none was used
        "background": TEXT,  # a digest of the frames that it was compared with
        "waiting": pa.bool_(),  # for more frames of its camera
        "listed_side": TEXT,  # these three are said of the whole file, and kept for when it is taken up again
        "listed_species": TEXT,
        "listed_as_other": pa.bool_(),  # that species is not the project's
        "run_id": TEXT,
    },
    "thumbnails": {"media_id": TEXT, "pixels": BYTES},
    "sightings": {
        "sighting_id": TEXT,
        "media_id": TEXT,
        **ORIGIN,
        "kind": TEXT,
        "seconds": pa.float64(),  # into a video
        **BOX,
        "accompanied": pa.bool_(),  # its file had another sighting when it was stored
        "species": TEXT,
        "side": TEXT,
        "listed_side": TEXT,
        "width": pa.int32(),  # of its box, in pixels of the source
        "height": pa.int32(),
        "detail": pa.float32(),  # how sharp it is
        "unfit": TEXT,  # why it is not worth judging
        "other_species": pa.bool_(),
        "poor_trace": pa.bool_(),
        "call": TEXT,  # matched, review or new, on its own evidence; null until ranked
        "reference_id": TEXT,  # of the first candidate
        "probability": pa.float64(),
        "candidates": pa.list_(CANDIDATE),
        "catalog_version": TEXT,
        "catalog_commit": pa.int64(),  # the last decision that the ranking knew of
        "run_id": TEXT,
    },
    "crops": {
        "sighting_id": TEXT,
        "image": BYTES,  # a coat's JPEG, or a print's levelled depth
        "mask": BYTES,  # .npy
        "embedding": BYTES,  # .npy
        "version": TEXT,  # of the model that appraised or traced it
    },
    "features": {"sighting_id": TEXT, "version": TEXT, "features": BYTES},
    "traces": {
        "sighting_id": TEXT,
        "measurements": pa.map_(TEXT, pa.float64()),
        "points": pa.list_(
            pa.struct({"part": TEXT, "point": pa.int32(), **dict.fromkeys(("u", "v", "x_mm", "y_mm"), pa.float64())})
        ),
    },
    # One row for each effect of a decision. The commit's number is the decision's id.
    "decisions": {
        "action": TEXT,
        "made_by": TEXT,
        "made_at": INSTANT,
        "effect": TEXT,  # identity, exclusion, standing, example, side, box, name, merge or undo
        "sighting_id": TEXT,
        "animal": TEXT,  # an individual's first name, which stays its key
        "value": TEXT,
        **BOX,
    },
    "proposals": {"sighting_id": TEXT, "proposal": TEXT},
    "deployments": {
        "camera": TEXT,
        "station": TEXT,
        "latitude": pa.float64(),
        "longitude": pa.float64(),
        "easting": pa.float64(),
        "northing": pa.float64(),
        "started_at": NAIVE_TIME,
        "ended_at": NAIVE_TIME,
        "timezone": TEXT,
        "clock_offset_s": pa.int64(),
    },
    "print_model": {"version": TEXT, "model": BYTES},
    "runs": {
        "run_id": TEXT,
        "command": TEXT,
        "sources": pa.list_(TEXT),
        "started_at": INSTANT,
        "settings": TEXT,  # JSON
        "wildprint_version": TEXT,
        "catalog_version": TEXT,
        "features_version": TEXT,
        "models_version": TEXT,
    },
}

TABLES = {name: pa.schema({**columns, "commit_number": pa.int64()}) for name, columns in _COLUMNS.items()}
