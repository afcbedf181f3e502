"""Objects in S3 or a store that speaks its protocol, with boto3's usual settings and credentials."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, BinaryIO

from wildprint.connectors.sources.names import folder_labels, passed_over
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import Label, MediaFile


class SourceUnreachable(WildprintError, OSError):
    """A source does not answer or refuses us. That ends a run; a watch tries again."""


def is_url(path: str) -> bool:
    return path.startswith("s3://")


def list_prefix(url: str, enrolling: bool) -> Iterator[MediaFile]:
    """The object at `url`, or those in the folder of that name: `cam1` does not take in `cam10`."""
    bucket, prefix = _split(url)
    folder = prefix.rstrip("/") + "/" if prefix else ""
    with _as_os_errors(url):
        for page in client().get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
            for item in page.get("Contents", ()):
                key = item["Key"]
                if key != prefix and not key.startswith(folder):
                    continue
                parts = key.split("/")[-1:] if key == prefix else key.removeprefix(folder).split("/")
                if not passed_over(parts):
                    labels = folder_labels(parts[:-1]) if enrolling else ()
                    yield _media(f"s3://{bucket}/{key}", item["Size"], item, labels)


def look_up(url: str) -> MediaFile:
    bucket, key = _split(url)
    try:
        with _as_os_errors(url):
            head = client().head_object(Bucket=bucket, Key=key)
    except FileNotFoundError:
        return MediaFile(url, 0, 0, problem="file not found")
    return _media(url, head["ContentLength"], head)


@contextmanager
def open_object(url: str) -> Iterator[tuple[int, BinaryIO]]:
    """An object's size and its stream."""
    bucket, key = _split(url)
    with _as_os_errors(url):
        response = client().get_object(Bucket=bucket, Key=key)
        try:
            yield response["ContentLength"], response["Body"]
        finally:
            response["Body"].close()


@cache
def client() -> Any:
    import boto3
    from botocore.config import Config

    # A session of its own, because threads may share a client but not boto3's default session.
    config = Config(connect_timeout=10, read_timeout=30, retries={"mode": "standard"}, max_pool_connections=32)
    return boto3.Session().client("s3", config=config)


def _split(url: str) -> tuple[str, str]:
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key


def _media(url: str, size: int, item: dict[str, Any], labels: tuple[Label, ...] = ()) -> MediaFile:
    # A listing may give fractions of a second where a HEAD request gives none.
    return MediaFile(url, size, int(item["LastModified"].timestamp()) * 10**9, labels=labels)


@contextmanager
def _as_os_errors(url: str) -> Iterator[None]:
    try:
        from botocore.exceptions import BotoCoreError, ClientError, ParamValidationError
    except ImportError:
        raise WildprintError("reading s3:// needs boto3: pip install 'wildprint[s3]'") from None
    try:
        yield
    except ParamValidationError:
        raise WildprintError(f"{url} is not of the form s3://BUCKET/PATH") from None
    except (BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("404", "NoSuchKey"):
            raise FileNotFoundError(2, "No such object", url) from None
        raise SourceUnreachable(f"cannot read {url}: {error}") from None
