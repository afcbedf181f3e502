"""The public Beam transforms. Chained in this order, they are `wildprint run`."""

from wildprint.pipeline.ingest.work import Job, Outcome, Sighting, Task
from wildprint.pipeline.transforms.batch import Batch
from wildprint.pipeline.transforms.steps import CommitRows, ExtractSightings, RankSightings, ReadNewMedia
from wildprint.pipeline.transforms.unbounded import IdentifyStream, Receipt

__all__ = [
    "Batch",
    "CommitRows",
    "ExtractSightings",
    "IdentifyStream",
    "Job",
    "Outcome",
    "RankSightings",
    "ReadNewMedia",
    "Receipt",
    "Sighting",
    "Task",
]
