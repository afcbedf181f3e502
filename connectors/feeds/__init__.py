"""Sources that never end: folders, S3 prefixes and listings that grow, and NATS JetStream subjects."""

from collections.abc import Sequence

from wildprint.connectors.feeds.feed import Arrival, Feed
from wildprint.connectors.feeds.folder import FolderFeed, is_folder
from wildprint.connectors.feeds.jetstream import SCHEMES, JetStreamFeed
from wildprint.connectors.feeds.messages import AllowedPaths
from wildprint.connectors.feeds.polled import PolledFeed

__all__ = ["Arrival", "Feed", "open_feed"]


def open_feed(source: str, reader: str, allow: Sequence[str] = ()) -> Feed:
    """A broker remembers what each `reader` has dealt with. Its messages may name only files under `allow`."""
    if source.startswith(SCHEMES):
        return JetStreamFeed(source, reader, AllowedPaths(allow))
    return FolderFeed(source) if is_folder(source) else PolledFeed(source)
