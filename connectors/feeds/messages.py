"""Messages that name a file, and the places that they may name."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from wildprint.connectors.sources import media_file, s3
from wildprint.connectors.sources.names import absolute, local_path
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import MediaFile

MAX_MESSAGE_BYTES = 8192


class RefusedMessage(WildprintError):
    """No later attempt would make this message usable."""


class Message(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    path: str
    camera: str | None = None
    station: str | None = None
    trail: str | None = None
    captured_at: datetime | None = None


class AllowedPaths:
    """Whoever can publish could otherwise have any picture on this machine, or in its buckets, put in the project."""

    def __init__(self, places: Sequence[str]) -> None:
        if not places:
            raise WildprintError("say which folder or s3:// prefix the messages may name files in, with --allow")
        self._places = [place.rstrip("/") + "/" if s3.is_url(place) else absolute(place) for place in places]
        for place in self._places:
            if not s3.is_url(place) and not Path(place).is_dir():
                raise WildprintError(f"--allow {place}: no such folder")

    def resolve(self, named: str) -> str:
        """The absolute path or URL. A relative one starts from the first place."""
        if "://" not in named and not named.startswith("/"):
            named = f"{self._places[0].rstrip('/')}/{named}"
        if s3.is_url(named):
            # Some stores resolve dots as a file system would.
            if ".." not in named.split("/") and named.startswith(tuple(filter(s3.is_url, self._places))):
                return named
        elif "\0" not in (local := local_path(named)) and local.startswith("/"):
            target = Path(os.path.realpath(absolute(named)))
            if any(target.is_relative_to(os.path.realpath(place)) for place in self._places if not s3.is_url(place)):
                return absolute(named)
        raise RefusedMessage(f"{named} is outside the places given with --allow")


def parse_message(message: bytes) -> Message:
    """A path or URL, or a JSON object that has one as `path`."""
    if len(message) > MAX_MESSAGE_BYTES:
        raise RefusedMessage(f"it has {len(message):,} bytes; a message names a file, in {MAX_MESSAGE_BYTES:,} at most")
    try:
        text = message.decode("utf-8-sig").strip()
        return Message.model_validate_json(text) if text.startswith("{") else Message(path=text)
    except UnicodeDecodeError:
        raise RefusedMessage("it is not UTF-8 text") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise RefusedMessage(": ".join(map(str, (*first["loc"], first["msg"])))) from None


def named_file(message: bytes, allowed: AllowedPaths) -> MediaFile | None:
    """None for a name that a folder's listing would pass over, such as a capture's colour picture."""
    said = parse_message(message)
    file = media_file(allowed.resolve(said.path))
    return file and replace(file, **said.model_dump(exclude={"path"}))
