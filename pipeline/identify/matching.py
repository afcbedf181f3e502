"""What a project needs of a coat matcher."""

from collections.abc import Collection
from typing import Protocol

import pyarrow as pa

from wildprint.pipeline.coats.coat import Coat
from wildprint.pipeline.identify.ranking import Ranking


class Index(Protocol):
    def rank(self, coat: Coat, exclude: Collection[str] = ()) -> Ranking: ...


class Matcher(Protocol):
    @property
    def version(self) -> str: ...

    def describe(self, coat: Coat) -> bytes:
        """A reference's features."""

    def index(self, references: pa.Table) -> Index:
        """Over a table of reference_id, individual, side and features."""
