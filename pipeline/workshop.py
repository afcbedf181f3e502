"""A project's store, models and threads, loaded once in each process that works on it."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from wildprint.connectors.settings_file import SETTINGS_FILE
from wildprint.connectors.store.store import Store
from wildprint.pipeline.coats.matcher import CoatMatcher
from wildprint.pipeline.identify.matching import Matcher
from wildprint.pipeline.ingest.hands import Hands
from wildprint.pipeline.ingest.thumbnails import Thumbnails
from wildprint.pipeline.locate.appraise import Appraiser, PlainAppraiser, appraiser_for
from wildprint.pipeline.locate.finder import Finder

if TYPE_CHECKING:
    from wildprint.pipeline.catalog.references import Catalog
    from wildprint.pipeline.prints import PrintModel

Given = TypeVar("Given")
Made = TypeVar("Made")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_opening = threading.Lock()


class Workshop:
    def __init__(self, root: Path) -> None:
        self.store = Store(root)
        self.settings = self.store.settings
        self.thumbnails = Thumbnails()
        self.hands = Hands(self.store.folder)
        self.catalog: Catalog | None = None  # kept by `current_catalog`
        self.loading = threading.RLock()
        self._print_model: tuple[int, PrintModel | None] = (-1, None)

    @cached_property
    def matcher(self) -> Matcher:
        if self.settings.matcher == "stripecodes":
            from wildprint.pipeline.stripecodes.matcher import StripeCodeMatcher

            return StripeCodeMatcher()
        return self.pattern_matcher

    @cached_property
    def pattern_matcher(self) -> CoatMatcher:
        return CoatMatcher(self.settings.profile, self.settings.view)

    @cached_property
    def appraiser(self) -> Appraiser | PlainAppraiser:
        return appraiser_for(self.settings.profile, self.settings.view, self._path(self.settings.model_folder))

    @cached_property
    def finder(self) -> Finder:
        settings = self.settings
        return Finder(settings.profile, settings.view, self._path(settings.model_folder), self._path(settings.detector))

    def print_model(self) -> "PrintModel | None":
        with self.loading:
            changed = self.store.log.head().last_change("print_model")
            if changed != self._print_model[0]:
                from wildprint.pipeline.prints import PrintModel

                rows = self.store.rows("SELECT model FROM stored.print_model")
                self._print_model = changed, PrintModel.from_bytes(rows[0]["model"]) if rows else None
            return self._print_model[1]

    def _path(self, setting: str | None) -> Path | None:
        return None if setting is None else self.store.root / Path(setting).expanduser()


def workshop_for(root: str | Path) -> Workshop:
    """The same workshop for as long as the project's settings file is unchanged."""
    root = Path(root).resolve()
    settings = root / SETTINGS_FILE
    with _opening:
        return _workshop(root, settings.stat().st_ctime_ns if settings.exists() else 0)


@lru_cache(maxsize=2)
def _workshop(root: Path, settings_changed_ns: int) -> Workshop:
    return Workshop(root)


def in_parallel(work: Callable[[Given], Made], items: Iterable[Given]) -> list[Made]:
    """Map over every core, starting the items in order. The kernels, decoders and model release the GIL."""
    return list(_threads().map(work, items))


@cache
def _threads() -> ThreadPoolExecutor:
    # One picture to a core: threads inside the libraries would only fight ours.
    cv2.setNumThreads(1)
    threadpool_limits(1, "blas")
    return ThreadPoolExecutor(CORES, "wildprint")


os.register_at_fork(after_in_child=_threads.cache_clear)
