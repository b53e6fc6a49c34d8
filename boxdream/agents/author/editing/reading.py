"""What an edit's own words make plain, and what they state that its plan has left out."""

import re
from collections.abc import Container, Iterator, Mapping

from boxdream.agents.author.editing.form import Part
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.plan.cues import CUES, EDIT_CUES, Plan, says, words_of
from boxdream.agents.author.plan.gaps import Gap, demanded_of_an_edit, needing
from boxdream.agents.author.plan.names import PLAYER, singular
from boxdream.agents.author.plan.phrases import COLORS, Call, Rule, Statement, call, calls_in, one_of
from boxdream.agents.author.plan.request import unquoted

_PICKS_UP = "pick|collect|grab|eat|take|get|gather"


def _put_right(said: Statement, part: str, player: str) -> Statement:
    """What happens when I pick one up happens for each, my car is the player, and fewer is not none."""
    if isinstance(said, Rule):
        if said.when.verb != "has" or len(said.when.slots) > 1:
            return said
        if all_of := says(r"(?:all|every|both)\b(?: the)?(?: (\d+))?", part):
            return said._replace(when=call("has", count=all_of[1] or "all", thing=said.when.thing))
        return said._replace(when=Call("touch", said.when.slots)) if says(_PICKS_UP, part) else said
    if said.verb == "look" and said.slots["look"] in COLORS:
        return _put_right(call("color", holder=said.thing, color=said.slots["look"]), part, player)
    if "holder" in said.slots and said.verb != "remove" and says(rf"my (own )?{re.escape(said.thing)}\b", part):
        return Call(said.verb, said.slots | {"holder": PLAYER}) if said.thing == player else said
    if said.verb == "gives" and says(CUES["causes"]["dies"], part):
        return Call("drops", said.slots)
    if said.verb == "remove" and not said.number:
        if says(rf"(remove|delete|rid of|out|away) an? (\w+ )?{re.escape(said.thing)}", part):
            return call("remove", n=1, holder=said.thing)
        if says(f"{EDIT_CUES['a_few']}|half", part):
            return call("set", holder=said.thing, field="count", amount="x0.5")
    return said


def _swapped(said: list[Statement], part: str) -> list[Statement]:
    """Gems in place of coins are coins that look like gems."""
    old, new = ([own for own in said if isinstance(own, Call) and own.verb == verb] for verb in ("remove", "add"))
    if len(old) == len(new) == 1 and not old[0].number and not new[0].number and says(EDIT_CUES["swaps"], part):
        return [call("look", holder=old[0].thing, look=new[0].thing), *(own for own in said if own not in old + new)]
    return said


def _is_idle(said: Statement, part: str, kinds: Container[str]) -> bool:
    """To speak of a kind is not to ask for another of it."""
    if isinstance(said, Call) and said.verb == "cannot":  # nor does "and you lose if it runs out" ask for anything
        return bool(re.match(EDIT_CUES["explains"], part, re.I))
    is_more = isinstance(said, Call) and said.verb == "add" and singular(said.thing) in kinds and not said.number
    return is_more and not says(EDIT_CUES["more_of"], part)


def with_details(plan: Plan, outline: Outline) -> Plan:
    return {
        part: _swapped(
            [_put_right(own, part, outline.player) for own in said if not _is_idle(own, part, outline.looks)], part
        )
        for part, said in plan.items()
    }


def _gap(part: Part, verbs: list[str], slots: Mapping[str, str], rule: str = "") -> Gap:
    forms = {verb: form for verb, form in {**part.forms, "cannot": ""}.items() if verb in verbs}
    return Gap(part.text, part.text, len(part.text), forms, {**part.slots, **slots}, rule)


def _unused(part: Part, here: list[Call], everything: list[Call]) -> Iterator[Gap]:
    """A setting, a colour or a quotation that no call has."""
    used = {slot for said in everything for slot in said.slots}
    for slot in ("hour", "weather", "view", "material"):
        if (
            part.slots[slot]
            and slot not in used
            and not (slot == "weather" and "material" in used and "snow" in part.slots[slot])
        ):
            yield _gap(part, [verb for verb, form in part.forms.items() if form == slot], {})
    named = {word for said in everything for value in said.slots.values() for word in words_of(value)}
    if colors := [color for color in part.slots["color"].split("|") if color and color not in named]:
        yield _gap(part, ["color"], {"color": colors[0]})
    if "“" in part.text and not any("text" in said.slots for said in here):
        yield _gap(part, ["says", "title", "label", "reword", "cannot"], {}, part.rule)


def _unnumbered(part: Part, said: list[Statement], beside: list[Call]) -> Iterator[Gap]:
    used = {value.lstrip("x+-") for own in beside for value in own.slots.values()}
    stated = [amount for amount in part.amounts if amount.lstrip("x+-") in re.findall(r"[\d.]*\d", part.text)]
    if not any(own.verb == "count" for own in calls_in(said)):
        for amount in (amount for amount in stated if amount.lstrip("x+-") not in used | {"1"}):
            forms, slots = needing(amount.lstrip("x+-"), part.forms, part.slots)
            yield Gap(part.text, part.text, len(part.text), forms, slots | {"amount": one_of([amount])})


def gaps_in(plan: Plan, parts: list[Part]) -> list[Gap]:
    gaps, everything = list[Gap](), [own for said in plan.values() for own in calls_in(said)]
    for i, part in enumerate(parts):
        said = plan[part.text]
        verbs = {own.verb for own in calls_in(said)}
        if not part.forms or "cannot" in verbs:
            continue
        beside = [own for near in parts[max(i - 1, 0) : i + 2] for own in calls_in(plan[near.text])]
        found = list(_unused(part, calls_in(said), everything))
        for cue in EDIT_CUES["demanded"]:
            written = " ".join(map(str, everything if cue.get("anywhere") else [*said, *beside]))
            if says(cue["words"], unquoted(part.text)) and not says(cue["met"], written):
                found.append(_gap(part, cue["verbs"], {"field": cue["field"]} if "field" in cue else {}))
        if not says(EDIT_CUES["negated"], part.text):
            found += [_gap(part, list(gap.forms), {}) for gap in demanded_of_an_edit(plan, i)]
        found, is_remark = [gap for gap in found if gap.pattern], part is not parts[-1] and verbs <= {"none"}
        gaps += found if found or is_remark else list(_unnumbered(part, said, beside))[:1]
    return gaps
