"""Write, check, test each claim, let the bot play, and send back what went wrong, a bounded number of times."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from boxdream.agents.author.chat import BadReply, Impossible, Tell
from boxdream.agents.author.writing.claims import Claim, as_scenarios
from boxdream.agents.bot import find_walkthrough
from boxdream.agents.bot.search import play_through
from boxdream.engine.check import check
from boxdream.engine.inputs import RATE
from boxdream.engine.rules import Rules
from boxdream.engine.sandbox import RuleError
from boxdream.engine.scenarios import run_scenarios
from boxdream.errors import UserError

REPAIRS = 2
IDLE_SECONDS = 2  # a world that ends by itself as soon as this is no game


class Draft(NamedTuple):
    source: str
    claims: Sequence[Claim] = ()
    undone: Sequence[str] = ()  # parts of the request
    layouts: Iterable[str] | None = None  # the same rules on other maps. With none, the model made the map.


class Writer(Protocol):
    def write(self, complaint: str | None) -> Draft:
        """`complaint` is what was wrong with the last."""


class Proven(NamedTuple):
    source: str
    walkthrough: str | None
    account: str  # why there is no walkthrough
    held: Sequence[Claim] = ()
    failed: Sequence[str] = ()  # the other claims
    undone: Sequence[str] = ()

    @property
    def faults(self) -> tuple[int, bool]:
        return len(self.failed), not self.walkthrough


def failing(rules: Rules, scenarios: str) -> list[str]:
    return [result.name for result in run_scenarios(rules, Rules("world.test.lua", scenarios), 0) if result.fault]


def tested(proven: Proven, rules: Rules, draft: Draft) -> Proven:
    try:
        failed = failing(rules, as_scenarios(list(draft.claims))) if draft.claims else []
    except UserError as error:
        raise BadReply(f"The scenarios do not load. {error}") from error
    held = [claim for claim in draft.claims if claim.name not in failed]
    return proven._replace(held=held, failed=failed, undone=draft.undone)


def prove(rules: Rules, known: str | None = None, before: Rules | None = None) -> Proven:
    """Raises BadReply if the world is at fault. `known` is a walkthrough to try before the bot does.

    What `check` already finds in the world `before` an edit is the author's business.
    """
    lines = rules.source.split("\n")

    def at(line: int | None, cause: str) -> str:
        return f"Line {line}, `{lines[line - 1].strip()[:160]}`: {cause}" if line and line <= len(lines) else cause

    old = {finding.message for finding in check(before)} if before else set()
    if mistakes := [finding for finding in check(rules) if finding.is_error and finding.message not in old]:
        raise BadReply(" ".join(at(line, message[:400]) for line, message, *_ in mistakes[:3]))
    try:
        if outcome := play_through(rules, 0, f"wait {IDLE_SECONDS}").outcome:
            raise BadReply(f"The game ends with a {outcome} before the player has done anything.")
        if known and play_through(rules, 0, known).outcome == "win":
            return Proven(rules.source, known, "")
        found = find_walkthrough(rules)
    except RuleError as error:
        raise BadReply(f"A rule failed during play. {at(error.line, error.cause[:400])}") from error
    if found.walkthrough and found.ticks < RATE // 10:
        raise BadReply("The game is won before the player has done anything.")
    return Proven(rules.source, found.walkthrough, found.account)


def write_and_prove(
    writer: Writer, judge: Callable[[Draft], Proven], tell: Tell, should_win: Callable[[], bool] = lambda: True
) -> Proven:
    """The first candidate that is won and whose claims hold, else the one with the fewest faults."""
    complaint, refusal, runs = None, None, list[Proven]()
    for attempt in range(1 + REPAIRS):
        if complaint:
            tell(f"{complaint} Repair {attempt} of {REPAIRS}.")
        try:
            draft = writer.write(complaint)
            if draft.layouts and any(draft.source == proven.source for proven in runs):  # it has nothing else to say
                break
            tell("Testing what was asked, and letting the bot play.")
            tried = [judge(draft)]
            if (tried[0].failed or (not tried[0].walkthrough and should_win())) and draft.layouts:
                tried += [judge(draft._replace(source=other)) for other in draft.layouts if other != draft.source]
        except Impossible as error:
            if str(error) == refusal:  # asked again, it has read the request in the same way
                break
            complaint = refusal = str(error)
            continue
        except BadReply as error:
            complaint = str(error)
            continue
        runs += tried
        best = min(tried, key=lambda proven: proven.faults)
        if not best.failed and (best.walkthrough or draft.layouts or not should_win()):
            return best
        complaint = f"In play, this is not so: {'; '.join(best.failed)}." if best.failed else best.account
    if runs:
        return min(runs, key=lambda proven: proven.faults)
    if refusal:
        raise UserError(f"That cannot be made, so nothing was changed. {refusal}")
    raise UserError(f"The model wrote no world that runs, in {1 + REPAIRS} tries, so nothing was changed. {complaint}")
