"""A plan's claims, as scenarios that test them by play: that its steps win, that less does not, and its facts."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from boxdream.agents.author.plan.game import Game, Kind
from boxdream.agents.author.plan.names import plural
from boxdream.agents.author.plan.step import Step
from boxdream.agents.author.writing.source import indent, library, used_in
from boxdream.agents.author.writing.steps import hint, opens_itself, wares
from boxdream.worlds.starter import lua_string

MOVES = library("moves.lua")
HEADING = "-- What was asked for, tested by play. Without this line, no command replaces this file."
LONGEST_WAIT = 600  # seconds; a longer time is not played out
_ACTS = {"collect": "touch", "reach": "touch", "climb": "touch", "defeat": "defeat"}
_NO_WIN = 'expect(outcome() ~= "win")'


class Claim(NamedTuple):
    name: str
    lines: list[str]


def _each(name: str, count: int, act: str) -> str:
    return f"each({lua_string(name)}, {count}, {act})"


def _until_there_are(kind: Kind, count: int) -> list[str]:
    return [f"away({kind.number('appears', 10) * count})"] * ("appears" in kind.facts)


def _play(game: Game, step: Step, short: int = 0) -> list[str]:
    """The step, or `short` of it."""
    count = (step.count or 1) - short
    if not count or opens_itself(game, step):
        return ["away()"] * bool(count)
    if step.verb == "survive":
        return [f"away({count + 1 - 2 * short})"]
    if step.verb == "score":
        lines = []
        for kind in (kind for kind in game.kinds.values() if "worth" in kind.facts and not kind.is_hazard):
            most = math.inf if "appears" in kind.facts else sum(kind.counts.values())
            taken = int(
                min((count // kind.number("worth")) if short else math.ceil(count / kind.number("worth")), most)
            )
            lines += [
                *_until_there_are(kind, taken),
                _each(kind.name, taken, _ACTS["defeat" if "defeat" in kind.deeds else "collect"]),
            ]
            count = max(count - taken * kind.number("worth"), 0)
        return lines
    act = _ACTS.get(step.verb, "use")
    if step.verb in ("lead", "push"):
        act = f"taken_to {lua_string(step.other)}"
    elif step.verb == "buy":
        act = f'choosing "{wares(game, step.other).index(step.thing) + 1}"'
    elif step.verb == "bring" and not game.kinds[step.other].looks.is_creature:
        act = "touch"
    return [*_until_there_are(game.kinds[step.target], count), _each(step.target, count, act)]


def _played(game: Game, steps: list[Step]) -> list[str]:
    return [line for step in steps for line in _play(game, step)]


def _lower(said: str) -> str:
    return said[:1].lower() + said[1:]


def _of_the_quest(game: Game) -> Iterator[Claim]:
    steps = game.steps
    if game.said("besides"):  # there is more to the quest than these steps
        return
    if not steps or any(step.verb == "survive" and (step.count or 0) > LONGEST_WAIT for step in steps):
        return
    yield Claim("every step, in order, wins", [*_played(game, steps), 'expect(outcome(), "win")'])
    for i, step in enumerate(steps):
        handed = step.verb == "collect" and any(
            said.other == step.thing for kind in game.kinds.values() for said in game.gifts(kind)
        )
        again = sum(own.deed == step.deed for own in steps) > 1 or sum(own.target == step.target for own in steps) > 1
        if not (opens_itself(game, step) or handed or again or (step.verb == "survive" and len(steps) > 1)):
            short = 1 if step.verb != "bring" else step.count or 1
            left = f" ({(step.count or 1) - 1} of {step.count})" * (short != step.count)
            lines = [*_played(game, steps[:i]), *_play(game, step, short), *_played(game, steps[i + 1 :]), _NO_WIN]
            if len(lines) > 1:
                yield Claim(f"there is no win without this: {_lower(hint(game, step))}{left}", lines)
    *rest, last = steps
    if (
        last.after
        and not last.level
        and last.verb not in ("survive", "lead", "push")
        and not any(own.target == last.target for own in rest)
    ):
        lines = [*_play(game, last), *_played(game, rest), _NO_WIN]
        yield Claim(f"this counts only at the end: {_lower(hint(game, last))}", lines)


def _of_a_kind(game: Game, kind: Kind) -> Iterator[Claim]:
    name, facts, it = kind.name, kind.facts, f"find {lua_string(kind.name)}"
    count = kind.counts.get(level := min(kind.counts, default=0), 0)
    before = _played(game, [step for step in game.steps if step.level < level])
    if "hidden" in facts and (turn := next((step for step in game.steps_at(name) if step.after), None)):
        before = [*_played(game, game.steps[: game.steps.index(turn)]), "away()"]
        shown = f"expect(({it}).visible ~= false)"
        yield from [
            Claim(f"the {name} appears only in its turn", [f"expect(({it}).visible, false)", *before, shown])
        ] * (not level and bool(count))
    guarded = any(step.after for step in game.steps_at(name) if step.level == level)
    if not count:
        return
    if kind.number("there") and kind.is_new:
        yield Claim(f"there are {count} {plural(name)}", [*before, f"expect(#all {lua_string(name)}, {count})"])
    if "deadly" in facts:
        yield Claim(f"touching the {name} loses", [*before, f"touch({it})", 'expect(outcome(), "lose")'])
    elif "hurts" in facts or "heals" in facts:
        verb = "hurts" if "hurts" in facts else "heals"
        change = kind.number("hurts") * -1 or kind.number("heals")
        act = "use" if verb == "heals" and kind.looks.is_creature else "touch"
        lines = [*before, "player.hp = 100", f"{act}({it})", f"expect(player.hp, {100 + change})"]
        yield from [Claim(f"the {name} {verb} by {abs(change)}", lines)] * bool(change and kind.is_new)
    if kind.moves in ("chases", "flees") and not game.said("maze") and not kind.deeds & {"lead", "board", "push"}:
        test = "> 0" if kind.moves == "chases" else "< 0"
        yield Claim(f"the {name} {kind.moves} the player", [*before, f"expect(approach({it}) {test})"])
    if "hp" in facts and "defeat" in kind.deeds:
        yield Claim(
            f"the {name} has {kind.number('hp')} hit points", [*before, f"expect(({it}).hp, {kind.number('hp')})"]
        )
    if "drops" in facts and "defeat" in kind.deeds and not guarded and kind.is_new:
        item, lines = facts["drops"].other, [*before, f"defeat({it})"]
        yield Claim(
            f"the {name} drops the {item}",
            [*lines, f"expect(find {lua_string(item)} or player:has {lua_string(item)})"],
        )


def claims_of(game: Game) -> list[Claim]:
    claims = [*_of_the_quest(game), *(claim for kind in game.kinds.values() for claim in _of_a_kind(game, kind))]
    timed = [
        rule.when.number or 0
        for rule in game.rules
        if rule.when.verb == "seconds" and rule.then[0].verb == "lose" and not rule.if_
    ]
    if timed and 1 < (limit := min(timed)) <= LONGEST_WAIT and not any(step.verb == "survive" for step in game.steps):
        lines = [f"away({limit - 1})", "expect(outcome(), nil)", "away(2)", 'expect(outcome(), "lose")']
        claims.append(Claim(f"time runs out after {limit} seconds", lines))
    if hp := game.player.number("hp"):
        claims.append(Claim(f"the player has {hp} hit points", [f"expect(player.hp, {hp})"]))
    return claims


def as_scenarios(claims: list[Claim], before: str = "") -> str:
    """After those of a file that exists, with the moves that they need and it lacks."""
    bodies = [indent("\n".join(lines), "  ") for _, lines in claims]
    code = [
        f"scenario({lua_string(claim.name)}, function()\n{body}\nend)"
        for claim, body in zip(claims, bodies, strict=True)
    ]
    for name in reversed(MOVES):  # each calls only those before it
        if used_in("\n".join(code), [name]) and MOVES[name] not in before:
            code.insert(0, MOVES[name])
    return "\n\n".join([before.rstrip("\n") or HEADING, *code]) + "\n"
