"""Cautious agglomeration of encounters into proposed individuals. docs/methods/proposals.md gives the reasons."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wildprint.pipeline.population.pool import Unmatched

Links = Mapping[tuple[int, int], float]  # the log odds that two encounters, by position, show one animal

JOINS_FROM = 3.5  # log odds, to add one encounter to a group
CHAINS_FROM = 9.0  # to join two groups that have several encounters each
DOUBTFUL_FROM = -2.0  # a lone encounter with such a link may be that animal, so it is not proposed as another


@dataclass
class _Group:
    members: list[int]
    visits: set[int]
    likely: set[str]
    rejected: set[str]
    links: dict[int, list[tuple[float, int, int]]] = field(default_factory=dict)  # by the other group's number

    def may_be(self, other: "_Group") -> bool:
        return not (self.visits & other.visits or self.likely & other.rejected or self.rejected & other.likely)


def propose(encounters: Sequence[Unmatched], links: Links) -> list[list[int]]:
    """The groups that are probably one animal each, and no known one: positions in `encounters`, largest first."""
    groups = _agglomerate(encounters, links)
    proposed: dict[int, list[int]] = {}
    for number, group in sorted(groups.items(), key=lambda item: (-len(item[1].members), min(item[1].members))):
        members = sorted(member for member in group.members if encounters[member].likely is None)
        if 2 * len(members) <= len(group.members):
            continue
        if len(group.members) == 1:
            distinct = not encounters[members[0]].any_species and not any(
                max(between)[0] >= DOUBTFUL_FROM and group.may_be(groups[other])
                for other, between in group.links.items()
            )
        else:
            distinct = True
        # Only a shared visit or a rejection keeps such a pair apart, and two proposals could count one animal twice.
        if distinct and all(_margin(group, groups[other], other) < 0 for other in group.links.keys() & proposed):
            proposed[number] = members
    return list(proposed.values())


def _agglomerate(encounters: Sequence[Unmatched], links: Links) -> dict[int, _Group]:
    groups = {
        number: _Group(
            [number],
            set() if one.visit is None else {one.visit},
            set() if one.likely is None else {one.likely},
            set(one.rejected),
        )
        for number, one in enumerate(encounters)
    }
    for (first, second), log_odds in links.items():
        groups[first].links[second] = groups[second].links[first] = [(log_odds, first, second)]
    queue = [(-_margin(groups[first], groups[second], second), first, second) for first, second in links]
    heapq.heapify(queue)
    number = len(encounters)
    while queue and queue[0][0] <= 0:
        _, first, second = heapq.heappop(queue)
        if first in groups and second in groups and groups[first].may_be(groups[second]):
            number += 1
            joined = _join(groups, first, second, number)
            for other in joined.links:
                heapq.heappush(queue, (-_margin(joined, groups[other], other), other, number))
    return groups


def _join(groups: dict[int, _Group], first: int, second: int, number: int) -> _Group:
    one, two = groups.pop(first), groups.pop(second)
    joined = groups[number] = _Group(
        one.members + two.members, one.visits | two.visits, one.likely | two.likely, one.rejected | two.rejected
    )
    for other in (one.links.keys() | two.links.keys()) - {first, second}:
        theirs = groups[other].links
        joined.links[other] = theirs[number] = theirs.pop(first, []) + theirs.pop(second, [])
    return joined


def _margin(group: _Group, other: _Group, others_number: int) -> float:
    """By how much the evidence that two groups are one animal exceeds what it takes.

    Links add up only where they share no encounter, so one misleading picture counts once.
    """
    used: set[int] = set()
    evidence = 0.0
    for log_odds, *ends in sorted(group.links[others_number], reverse=True):
        if log_odds > 0 and used.isdisjoint(ends):
            used.update(ends)
            evidence += log_odds
    return evidence - (JOINS_FROM if min(len(group.members), len(other.members)) == 1 else CHAINS_FROM)
