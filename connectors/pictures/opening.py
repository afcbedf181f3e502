"""Opening a file by what it holds, whatever its name."""

from wildprint.connectors.pictures.containers import container_of
from wildprint.connectors.pictures.exif import read_tags
from wildprint.connectors.pictures.file_names import with_name
from wildprint.connectors.pictures.photo import Photo, read_header
from wildprint.connectors.pictures.picture import Picture
from wildprint.connectors.sources import open_file
from wildprint.schemas.records import CameraMetadata


def open_picture(data: bytes, path: str, name_pattern: str | None = None) -> Picture:
    """A photo or a video. This and each of its methods raise UnusableFile for a file that cannot be decoded."""
    if container_of(data) is None:
        return Photo(data, path, name_pattern)
    from wildprint.connectors.pictures.video import Video

    return Video(data, path, name_pattern)


def read_metadata(path: str, name_pattern: str | None = None) -> CameraMetadata:
    """What `open_picture` would say, from the file's header alone."""
    with open_file(path) as file:
        container = container_of(file.read(16))
        file.seek(0)
        if container is None:
            return with_name(read_tags(read_header(file))[0], path, name_pattern)
        from wildprint.connectors.pictures.video import read_video_tags

        return with_name(read_video_tags(file, container), path, name_pattern)
