"""Follows a folder by its file events. Listings find what has none, as on a network share."""

import logging
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from wildprint.connectors.feeds.feed import Inbox
from wildprint.connectors.feeds.polled import PolledFeed
from wildprint.connectors.sources import media_file, passed_over
from wildprint.connectors.sources.names import PROJECT_MARKER, absolute

# On Linux, a file that is moved in from elsewhere then counts as moved, and so as finished.
_OBSERVER_OPTIONS = {"generate_full_events": True} if sys.platform == "linux" else {}
_EVENTS = [events.FileClosedEvent, events.FileCreatedEvent, events.FileMovedEvent, events.DirMovedEvent]

logger = logging.getLogger(__name__)


def is_folder(source: str) -> bool:
    return Path(absolute(source)).is_dir()


class _Handler(events.FileSystemEventHandler):
    def __init__(self, handle: Callable[[events.FileSystemEvent], None]) -> None:
        self._handle = handle

    def dispatch(self, event: events.FileSystemEvent) -> None:
        self._handle(event)


class FolderFeed(PolledFeed):
    def __init__(self, source: str) -> None:
        super().__init__(absolute(source))

    def _follow(self, inbox: Inbox) -> None:
        observer = Observer(**_OBSERVER_OPTIONS)
        observer.start()
        try:
            try:
                observer.schedule(_Handler(partial(self._on, inbox)), self.name, recursive=True, event_filter=_EVENTS)
            except OSError as error:
                if is_folder(self.name):
                    logger.warning("no file events, only listings", extra={"source": self.name, "reason": str(error)})
            super()._follow(inbox)
        finally:
            observer.stop()

    def _on(self, inbox: Inbox, event: events.FileSystemEvent) -> None:
        if event.is_directory:
            self._list_now.set()
            return
        path = Path(os.fsdecode(event.dest_path or event.src_path))
        below = path.relative_to(self.name)
        if passed_over(below.parts):
            return
        in_a_project = any(os.path.lexists(self.name / folder / PROJECT_MARKER) for folder in below.parents[:-1])
        if not in_a_project and (file := media_file(str(path))) and file.size and not file.problem:
            self._offer(inbox, file, closed=not isinstance(event, events.FileCreatedEvent))
