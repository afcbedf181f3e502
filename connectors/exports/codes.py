"""Stand-ins for the names that a format would misread, with a key to them."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

import pyarrow as pa

from wildprint.connectors.exports.draft import Draft

KEY = "key.csv"
_NOT_TEXT = {"na", "nan", "inf", "infinity", "null", "none", "t", "f", "true", "false"}


def survives_guessing(name: str) -> bool:
    """Whether a reader that guesses each column's type, as R and spreadsheets do, gives the name back as it is."""
    return (name[0].isalpha() and name.lower() not in _NOT_TEXT) or re.fullmatch("[1-9][0-9]{0,8}", name) is not None


def codes_for(names: set[str], fits: Callable[[str], bool]) -> dict[str, str]:
    """Each name itself where it fits, and else a code that resembles it. No two are equal."""
    codes = {name: name for name in names if fits(name)}
    taken = set(codes)
    for name in sorted(names - taken):
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "-".join(re.findall("[A-Za-z0-9]+", letters)) or "id"
        stem = stem if stem[0].isalpha() and survives_guessing(stem) else f"id-{stem}"
        codes[name] = next(code for n in count(1) if (code := stem if n == 1 else f"{stem}-{n}") not in taken)
        taken.add(codes[name])
    return codes


def recode(draft: Draft, **rules: Callable[[str], bool]) -> dict[str, dict[str, str]]:
    """For each of individual, station and camera that has a rule: its codes, which SQL finds in `<column>_codes`."""
    sources = {
        "individual": "SELECT individual FROM kept WHERE individual IS NOT NULL",
        "station": "SELECT station FROM deployments UNION SELECT station FROM kept WHERE at_a_station",
        "camera": "SELECT camera FROM deployments",
    }
    codes = {}
    for column, fits in rules.items():
        codes[column] = codes_for({name for (name,) in draft.rows(f"SELECT DISTINCT * FROM ({sources[column]})")}, fits)
        table = {column: list(codes[column]), f"{column}_code": list(codes[column].values())}
        draft.connection.register(f"{column}_codes", pa.table(table, pa.schema(dict.fromkeys(table, pa.string()))))
    key = sorted((column, code, name) for column in codes for name, code in codes[column].items() if code != name)
    if key:
        draft.write_table(KEY, ("column", "code", "name"), key)
        draft.note(f"Some names cannot stand in this format. {draft.final_name(KEY)} gives the name behind each code.")
    return codes
