"""Where files come from: folders, single files, listings, Camtrap DP packages and S3 prefixes."""

from wildprint.connectors.sources.access import MAX_FILE_BYTES, media_file, open_file, read_bytes
from wildprint.connectors.sources.dispatch import list_source
from wildprint.connectors.sources.names import Kind, kind_of, local_path, passed_over
from wildprint.connectors.sources.s3 import SourceUnreachable

__all__ = [
    "MAX_FILE_BYTES",
    "Kind",
    "SourceUnreachable",
    "kind_of",
    "list_source",
    "local_path",
    "media_file",
    "open_file",
    "passed_over",
    "read_bytes",
]
