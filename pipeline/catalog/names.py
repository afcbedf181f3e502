"""Individuals' names. A name that an animal has ever had is never given to another."""

import unicodedata
from itertools import count
from typing import NamedTuple

from wildprint.connectors.store.store import Store
from wildprint.schemas.errors import WildprintError

MAX_NAME_LENGTH = 200

_NAMES = """
WITH spellings AS (
    SELECT animal, animal AS spelling FROM derived.animals
    UNION SELECT animal, value FROM derived.effects WHERE effect = 'name'
)
SELECT spelling, root, individual, individual IN (SELECT individual FROM derived.confirmed) AS confirmed
FROM spellings JOIN derived.animals USING (animal)
"""


class _Bearer(NamedTuple):
    spelling: str
    root: str  # the animal's key
    individual: str  # its name now
    confirmed: bool


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()


def _checked(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise WildprintError(f"a name has 1 to {MAX_NAME_LENGTH} characters on one line, unlike {name[:40]!r}")
    return name


class Names:
    """The names as of now. Make one inside the transaction that uses it."""

    def __init__(self, store: Store) -> None:
        self._bearers = {_folded(row["spelling"]): _Bearer(**row) for row in store.rows(_NAMES)}

    def ever_called(self, name: str) -> str | None:
        bearer = self._bearers.get(_folded(name))
        return bearer.root if bearer else None

    def is_known(self, name: str) -> bool:
        bearer = self._bearers.get(_folded(name))
        return bearer is not None and bearer.confirmed

    def key_of(self, name: str) -> str:
        """Of a known individual, in any letter case."""
        if not self.is_known(name):
            raise WildprintError(f"no individual is called {name}; the decision `new` names a new one")
        return self._present_bearer(name).root

    def key_to_enrol(self, name: str) -> str:
        """Of the individual with exactly this name, who may be new."""
        name = _checked(name)
        self._bearers.setdefault(_folded(name), _Bearer(name, name, name, True))
        bearer = self._present_bearer(name)
        if bearer.individual != name:
            raise WildprintError(
                f"{name} differs from {bearer.individual} only in letter case; spell them alike or apart"
            )
        return bearer.root

    def key_for_new(self, name: str | None) -> str:
        if name is None:
            return next(made for number in count(1) if _folded(made := f"ID-{number:03}") not in self._bearers)
        if self.is_known(name):
            raise WildprintError(f"the name {name} is taken by {self._bearers[_folded(name)].individual}")
        return self.key_to_enrol(name)

    def free_for(self, key: str, name: str) -> str:
        """The name, tidied, if the animal with this key may take it."""
        bearer = self._bearers.get(_folded(name))
        if bearer is not None and bearer.root != key:
            raise WildprintError(f"the name {name} is taken by {bearer.individual}; `merge` joins two individuals")
        return _checked(name)

    def _present_bearer(self, name: str) -> _Bearer:
        bearer = self._bearers[_folded(name)]
        if _folded(bearer.individual) != _folded(name):
            raise WildprintError(f"{name} is a former name of {bearer.individual}; use that name, or another")
        return bearer
