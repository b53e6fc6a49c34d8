"""One step of a quest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from boxdream.agents.author.plan.phrases import Call


@dataclass(eq=False)
class Step:
    verb: str
    thing: str = ""
    other: str = ""  # where it goes, who sells it, or what is driven there
    count: int | None = None  # all, until the cast is counted
    level: int = 0
    waits: bool = False
    said_at: int = -1  # among the plan's calls
    needs: list["Step"] = field(default_factory=list)
    after: list["Step"] = field(default_factory=list)

    @property
    def deed(self) -> str:
        return " ".join(filter(None, [self.verb, self.thing, f"to {self.other}" * (self.verb == "bring")]))

    @property
    def target(self) -> str:
        """The kind that the player goes up to."""
        return self.other if self.verb in ("bring", "buy") else self.thing

    def earlier(self) -> set["Step"]:
        found, waiting = set[Step](), [self]
        while waiting:
            fresh = set(waiting.pop().after) - found
            found, waiting = found | fresh, [*waiting, *fresh]
        return found


def step_that_gives(gift: Call, calls: Sequence[Call], visits: Sequence[Step]) -> Step:
    """Of those to its giver: the last that the plan states before it. One that needs the gift cannot be it."""
    stated = [step for step in visits if 0 <= step.said_at < calls.index(gift) and step.thing != gift.other]
    return stated[-1] if stated else next((s for s in visits if s.verb == "bring" and s.thing != gift.other), visits[0])


def price_of(thing: str, calls: Sequence[Call]) -> tuple[str, int]:
    offers = [said for said in calls if said.verb in ("sells", "buy") and said.thing == thing]
    offer = next((said for said in offers if said.number), offers[0])
    return offer.slots["money"], offer.number or 3
