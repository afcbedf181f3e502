"""One file, local or in S3. UnusableFile is a lasting fault; OSError means "try again later"."""

import io
import stat
from pathlib import Path
from typing import BinaryIO

from wildprint.connectors.sources import s3
from wildprint.connectors.sources.names import absolute, is_media, local_path, stored_path
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.records import MediaFile

MAX_FILE_BYTES = 2**30


def media_file(path: str) -> MediaFile | None:
    """One named file or S3 object; None if a folder's listing would pass over that name."""
    return look_up(path) if is_media(path.rpartition("/")[2]) else None


def look_up(path: str) -> MediaFile:
    """A file's size and age, or why it has none, without opening it."""
    if s3.is_url(path):
        return s3.look_up(path)
    if "://" in path and not path.startswith("file://"):
        return MediaFile(path, 0, 0, problem="only local files and s3:// objects are read; download it first")
    local = absolute(path)
    try:
        status = Path(local).stat()
    except OSError as error:
        return unreadable(local, error)
    except ValueError:
        return MediaFile(stored_path(local), 0, 0, problem="its name holds a null character")
    problem = None if stat.S_ISREG(status.st_mode) else "not a file"
    return MediaFile(stored_path(local), status.st_size, status.st_mtime_ns, problem=problem)


def unreadable(local: str, error: OSError) -> MediaFile:
    problem = "file not found" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}"
    return MediaFile(stored_path(local), 0, 0, problem=problem)


def open_file(path: str, max_bytes: int = MAX_FILE_BYTES) -> BinaryIO:
    if s3.is_url(path):
        with s3.open_object(path) as (size, body):
            _check_size(size, max_bytes)
            return io.BytesIO(body.read())
    local = Path(local_path(path))
    status = local.stat()
    if not stat.S_ISREG(status.st_mode):  # a pipe would block for ever
        raise UnusableFile("not a file")
    _check_size(status.st_size, max_bytes)
    return local.open("rb")


def read_bytes(path: str, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    with open_file(path, max_bytes) as file:
        return file.read()


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise UnusableFile(f"too large: {size / 2**20:,.0f} MiB, and the limit is {max_bytes // 2**20:,} MiB")
