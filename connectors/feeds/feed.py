"""What all feeds share: a thread that offers files, and goes on trying while its source is out of reach."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Protocol

from wildprint.connectors.credentials import without_credentials
from wildprint.schemas.records import MediaFile

LONGEST_RECONNECT_S = 30
LONGEST_RETRY_S = 3600

logger = logging.getLogger(__name__)


class Arrival(NamedTuple):
    file: MediaFile
    settle: Callable[[bool], None]  # called with True once its commit is on disk; with False, it is offered again later
    closed: bool = False  # its writer is known to have let go of it


class Inbox(Protocol):
    def put(self, arrival: Arrival, *, wait: bool = True) -> bool:
        """False where it is not taken: the inbox is closed, or it is full and `wait` is off."""


def back_off_s(failures: int, longest_s: float = LONGEST_RETRY_S) -> float:
    return min(longest_s, 2.0 ** min(failures - 1, 30))


class Feed(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        self.problem: str | None = "not reached yet"
        self.backlog = 0  # what the source is known to hold back
        self.stopping = threading.Event()
        self._failures = 0

    def follow(self, inbox: Inbox) -> None:
        """Offer files until `stop`."""
        while not self.stopping.is_set():
            try:
                self._follow(inbox)
            except Exception as error:  # whatever a source or its client does, the other feeds go on
                self._unreachable(error)
                self.stopping.wait(back_off_s(self._failures, LONGEST_RECONNECT_S))

    def stop(self) -> None:
        self.stopping.set()

    @abstractmethod
    def _follow(self, inbox: Inbox) -> None: ...

    def _reached(self) -> None:
        if self.problem:
            logger.info("source reached", extra={"source": self.name})
        self.problem, self._failures = None, 0

    def _unreachable(self, error: Exception) -> None:
        problem = without_credentials(str(error) or type(error).__name__)
        if problem != self.problem:
            logger.warning("source unreachable", extra={"source": self.name, "reason": problem})
        self.problem = problem
        self._failures += 1
