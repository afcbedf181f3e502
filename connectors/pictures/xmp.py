"""Identity tags as digiKam, Lightroom and camtrapR's users set them: `individual/T12`, `Species|Tiger`."""

import re
from xml.etree import ElementTree

from wildprint.connectors.sources.names import individual_name

_TAG_LISTS = (".//{*}TagsList//{*}li", ".//{*}hierarchicalSubject//{*}li")
_INDIVIDUAL = ("individual", "individuals", "individualid", "identity")
_MAX_BYTES = 2**20


def read_identity(packet: object) -> tuple[str | None, str | None]:
    """The individual and the species. Where several are tagged there is no telling which animal is which."""
    if not isinstance(packet, bytes) or len(packet) > _MAX_BYTES or b"<!ENTITY" in packet:
        return None, None
    if b"TagsList" not in packet and b"hierarchicalSubject" not in packet:
        return None, None
    try:
        root = ElementTree.fromstring(packet.strip(b"\0 \r\n"))
    except (ElementTree.ParseError, ValueError, LookupError):
        return None, None
    individuals, species = set(), set()
    for tag in (item.text or "" for path in _TAG_LISTS for item in root.iterfind(path)):
        group, *levels = tag.split("|" if "|" in tag else "/")
        group, value = re.sub(r"[\W_]", "", group.lower()), "/".join(levels).strip()
        if value and group in _INDIVIDUAL:
            individuals.add(value)
        elif value and group == "species":
            species.add(value)
    return individual_name(_only(individuals)), _only(species)


def _only(values: set[str]) -> str | None:
    return values.pop() if len(values) == 1 else None
