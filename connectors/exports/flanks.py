"""Animals known only by different flanks, or one by its coat and one by its prints, may be the same animal."""

from collections import Counter
from collections.abc import Mapping

from wildprint.connectors.exports.draft import Draft

Marks = frozenset[str]  # what an animal can be recognised by: left, right, coat (on no known flank) or print

# Any encounter that the export would count links the marks that it shows, even one that it has left out.
_MARKS = """
SELECT
    individual,
    list(DISTINCT CASE WHEN kind = 'print' THEN 'print' WHEN ? THEN 'coat' ELSE coalesce(side, 'coat') END)
FROM seen
WHERE individual IN (SELECT individual FROM kept)
    AND (? OR encounter_id IN (SELECT encounter_id FROM seen WHERE status = 'confirmed'))
GROUP BY 1
"""

_BOTH = frozenset({"left", "right"})


def surely_distinct(animals: Mapping[str, Marks], flank: str | None = None) -> set[str]:
    """As many animals as can be had with a mark in common between any two, and with `flank` if it is given."""
    comparable = {name: _comparable(marks) for name, marks in animals.items()}
    sizes = Counter(comparable.values())
    if flank:
        chosen = [marks for marks in sizes if flank in marks]
    else:
        choices = [_around(anchor, sizes) for anchor in ("left", "right", "coat", "print")]
        chosen = max(choices, key=lambda kinds: sum(map(sizes.__getitem__, kinds)))
    return {name for name, marks in comparable.items() if marks in chosen}


def _comparable(marks: Marks) -> Marks:
    """A picture of an unknown flank would have been matched to an animal known by both, but not by one."""
    if marks >= _BOTH:
        return marks | {"coat"}
    return marks - {"coat"} if marks & _BOTH else marks


def _around(anchor: str, sizes: Counter[Marks]) -> list[Marks]:
    chosen: list[Marks] = []
    for marks in sorted(sizes, key=lambda marks: (anchor not in marks, -sizes[marks], sorted(marks))):
        if all(marks & other for other in chosen):
            chosen.append(marks)
    return chosen


def possible_doubles(draft: Draft) -> list[str]:
    """The kept individuals that have to be left out of a count, lest one animal be counted twice."""
    from_above = draft.settings.view == "top"
    animals = {name: frozenset(marks) for name, marks in draft.rows(_MARKS, from_above, draft.options.include_matched)}
    distinct = surely_distinct(animals, draft.options.flank)
    if not from_above and sum(animals[name] == {"coat"} for name in distinct) > 1:
        draft.note(
            "Several animals have no known flank, so two of them may be the two sides of one; "
            "`wildprint decide PROJECT side` sets a flank."
        )
    return sorted(animals.keys() - distinct)
