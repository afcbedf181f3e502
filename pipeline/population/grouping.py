"""Cautious agglomeration of encounters into proposed individuals. docs/methods/proposals.md gives the reasons."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wildprint.pipeline.identify.calls import FLANKS
from wildprint.pipeline.population.pool import Unmatched

# How far two encounters, by position, stand out from strangers. A pair that does not is left out, and counts as 0.
Links = Mapping[tuple[int, int], float]
_Link = tuple[float, int, int]

ONE_LINK_JOINS = 2.0
MANY_LINKS_JOIN = 0.7  # on average
LINKS_A_MEMBER = 5
LOOSER_BY = 2.0  # than both are inside: past that, two groups share only a pose or a patch of light
TIGHT_FROM = 3  # members
DOUBTFUL_FROM = 0.7


@dataclass
class _Group:
    members: dict[int, frozenset[str]]  # with the flanks that each may show
    visits: set[int]
    likely: set[str]
    rejected: set[str]
    inner: list[_Link] = field(default_factory=list)
    links: dict[int, list[_Link]] = field(default_factory=dict)  # by the other group's number

    def may_be(self, other: "_Group") -> bool:
        return not (self.visits & other.visits or self.likely & other.rejected or self.rejected & other.likely)

    @cached_property
    def flanks(self) -> Counter[frozenset[str]]:
        return Counter(self.members.values())

    @cached_property
    def cohesion(self) -> float:
        return self.support(self, self.inner)[0]

    def support(self, other: "_Group", links: Iterable[_Link]) -> tuple[float, int]:
        """The mean of each member's best few links to `other`, and how many pairs on a like flank that is over."""
        by_member = defaultdict(list)
        for strength, *ends in links:
            for member in self.members.keys() & ends:
                by_member[member].append(strength)
        total = sum(sum(heapq.nlargest(LINKS_A_MEMBER, strengths)) for strengths in by_member.values())
        pairs = sum(
            count * min(LINKS_A_MEMBER, sum(n for theirs, n in other.flanks.items() if own & theirs) - (other is self))
            for own, count in self.flanks.items()
        )
        return total / max(pairs, 1), max(pairs, 1)


def propose(encounters: Sequence[Unmatched], links: Links) -> list[list[int]]:
    """The groups that are probably one animal each, and no known one: positions in `encounters`, largest first."""
    groups = _agglomerate(encounters, links)
    lone = {number for number, group in groups.items() if len(group.members) == 1}
    doubtful = {number for number in lone if _may_be_another(groups, number)}
    # Where many nearly match, the rest are more often poor pictures than animals seen once.
    withheld = lone if 3 * len(doubtful) > len(lone) else doubtful | {n for n in lone if encounters[n].needs_company}

    proposed: dict[int, list[int]] = {}
    for number in sorted(groups.keys() - withheld, key=lambda n: (-len(groups[n].members), min(groups[n].members))):
        group = groups[number]
        members = sorted(member for member in group.members if encounters[member].likely is None)
        # Where only a shared visit or a rejection keeps two groups apart, proposing both could count one animal twice.
        if 2 * len(members) > len(group.members) and all(
            _margin(groups, number, other) < 0 for other in group.links.keys() & proposed
        ):
            proposed[number] = members
    return list(proposed.values())


def _may_be_another(groups: dict[int, _Group], number: int) -> bool:
    group = groups[number]
    return any(max(links)[0] >= DOUBTFUL_FROM and group.may_be(groups[other]) for other, links in group.links.items())


def _agglomerate(encounters: Sequence[Unmatched], links: Links) -> dict[int, _Group]:
    groups = {number: _alone(number, encounter) for number, encounter in enumerate(encounters)}
    for (first, second), strength in links.items():
        groups[first].links[second] = groups[second].links[first] = [(strength, first, second)]
    queue = [(-_margin(groups, first, second), first, second) for first, second in links]
    heapq.heapify(queue)
    number = len(encounters)
    while queue and queue[0][0] <= 0:
        _, first, second = heapq.heappop(queue)
        if first in groups and second in groups and groups[first].may_be(groups[second]):
            number += 1
            for other in _join(groups, first, second, number).links:
                if (margin := _margin(groups, number, other)) >= 0:
                    heapq.heappush(queue, (-margin, other, number))
    return groups


def _alone(number: int, encounter: Unmatched) -> _Group:
    sides = frozenset(shown.side or "" for shown in encounter.shown)
    return _Group(
        {number: sides if sides and sides <= FLANKS else FLANKS},
        set() if encounter.visit is None else {encounter.visit},
        set() if encounter.likely is None else {encounter.likely},
        set(encounter.rejected),
    )


def _join(groups: dict[int, _Group], first: int, second: int, number: int) -> _Group:
    one, two = groups.pop(first), groups.pop(second)
    joined = groups[number] = _Group(
        one.members | two.members,
        one.visits | two.visits,
        one.likely | two.likely,
        one.rejected | two.rejected,
        one.inner + two.inner + one.links[second],
    )
    for other in (one.links.keys() | two.links.keys()) - {first, second}:
        theirs = groups[other].links
        joined.links[other] = theirs[number] = theirs.pop(first, []) + theirs.pop(second, [])
    return joined


def _margin(groups: dict[int, _Group], first: int, second: int) -> float:
    """By how much the evidence that two groups are one animal exceeds what it takes."""
    small, large = sorted((groups[first], groups[second]), key=lambda group: (len(group.members), min(group.members)))
    support, pairs = small.support(large, groups[first].links[second])
    margin = support - MANY_LINKS_JOIN - (ONE_LINK_JOINS - MANY_LINKS_JOIN) / pairs
    if margin >= 0 and len(small.members) >= TIGHT_FROM and support < min(small.cohesion, large.cohesion) - LOOSER_BY:
        return -1
    return margin
