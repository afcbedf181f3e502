"""One project under review: its ledgers, its upkeep, and the decisions that pages send."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from wildprint.pipeline.catalog.deciding import decide_and_follow_up
from wildprint.pipeline.ingest.work import Row
from wildprint.pipeline.workshop import Workshop, workshop_for
from wildprint.review.ledger import Ledgers
from wildprint.review.upkeep import Upkeep

SightingId = Annotated[str, StringConstraints(pattern="^[0-9a-f]{16}$")]

_NAMED = """
SELECT individual FROM stored.decisions JOIN derived.animals USING (animal) WHERE commit_number = ? LIMIT 1
"""


class Decision(BaseModel):
    """As `wildprint decide` takes it."""

    action: str
    arguments: list[str] = []
    name: str | None = None
    by: Annotated[str, StringConstraints(max_length=100, strip_whitespace=True)] = ""


class Desk:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.ledgers = Ledgers(self.workshop.store)
        self.upkeep = Upkeep(root)

    @property
    def workshop(self) -> Workshop:
        return workshop_for(self.root)

    def decide(self, decision: Decision) -> Row:
        """The decision's id, and the individual's name where the decision made one."""
        with self.upkeep.paused_for(decision.action):
            made = decide_and_follow_up(self.workshop, decision.action, decision.arguments, decision.name, decision.by)
        named = self.workshop.store.rows(_NAMED, [made]) if decision.action in ("new", "split") else []
        return {"decision_id": made, "individual": named[0]["individual"] if named else None}
