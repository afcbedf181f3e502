"""Photos and videos: what they say about themselves, their frames, and crops of them."""

from wildprint.connectors.pictures.crops import decode_crop, encode_crop
from wildprint.connectors.pictures.file_names import check_name_pattern
from wildprint.connectors.pictures.opening import open_picture, read_metadata
from wildprint.connectors.pictures.picture import Frame, Picture

__all__ = ["Frame", "Picture", "check_name_pattern", "decode_crop", "encode_crop", "open_picture", "read_metadata"]
