"""What a request's own words make plain, and so is not left to the model: counts, colours, roles and the setting."""

import re
from itertools import pairwise

from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.cues import CUES, NO_THINGS, Plan, commands_in, is_a_unit, is_about, says, words_of
from boxdream.agents.author.plan.gaps import Gap
from boxdream.agents.author.plan.names import PLAYER
from boxdream.agents.author.plan.phrases import COLORS, FACTS, GOALS, NAMING, Call, Statement, call, calls_in, read
from boxdream.agents.author.plan.places import without_the_place
from boxdream.agents.author.plan.request import HEALTH, numbers_in


def _coloured(said: Call, part: str) -> Call:
    """The red key is not just a key, nor the orc chief just a chief."""
    words, slots = words_of(part), dict(said.slots)
    for slot in (slot for slot in NAMING if slot in slots):
        before = {words[i - 1] if i else "" for i, word in enumerate(words) if [word] == words_of(slots[slot])}
        if len(before) == 1 and (word := before.pop()) not in ("", "gold", "orange", *NO_THINGS):
            is_a_sort = word in COLORS or (appearance(word).is_creature and says(f"{word} {slots[slot]}", part))
            slots[slot] = f"{word} {slots[slot]}" if is_a_sort else slots[slot]
    return Call(said.verb, slots)


def _counted(said: list[Statement], part: str, everything: list[Call]) -> list[Statement]:
    """ "2 wolves" are two, if any call speaks of wolves."""
    for number, phrase in re.findall(r"(?<![\w.])([1-9]\d{0,3}) (?=((?:[a-z-]+ ?){1,3}))", part, re.I):
        words = words_of(re.split(r"\b(?:to|and|in|on|from|for|with|that|at|or|each|while|by)\b", phrase)[0])
        names = [own.slots[slot] for own in everything for slot in NAMING if slot in own.slots]
        name = max(names, key=lambda name: (len({*words_of(name)} & {*words}), -len(name)), default="")
        about = [own for own in everything if name in own.slots.values()]
        if not {*words_of(name)} & {*words} or is_a_unit(words[0]) or says(rf"(level|stage|floor) {number}", part):
            continue
        if any(str(own.number) == number and own.verb not in ("hp", "hurts", "heals") for own in about):
            continue
        if (
            len({own for own in names if words_of(own)[-1:] == words_of(name)[-1:]}) > 1
            and words_of(name)[0] not in words
        ):
            continue  # it counts several kinds together
        said = _with_count(said, name, number)
    return said


def _with_count(statements: list[Statement], name: str, number: str) -> list[Statement]:
    for i, said in enumerate(statements):
        form = {**GOALS, **FACTS}.get(said.verb, "").split() if isinstance(said, Call) else []
        for slot, following in pairwise(form):
            if isinstance(said, Call) and "?" in slot and said.slots.get(following) == name and not said.number:
                slots = said.slots | {slot[:-1]: number}
                counted = call(said.verb, **{own.rstrip("?"): slots.get(own.rstrip("?")) for own in form})
                return [*statements[:i], counted, *statements[i + 1 :]]
    return [*statements, call("there", count=number, thing=name)]


def _is_backwards(needs: Call, part: str) -> bool:
    thing, other = appearance(needs.thing), appearance(needs.other)
    if thing.look in ("key", "keycard", "lever", "button"):
        is_locked = other.is_door or other.is_vehicle or other.look in ("chest", "portal")
        return is_locked and not says("behind|in(side)? the", part)
    return thing.is_small and other.is_creature and bool(says(CUES["harm"], part))


def _put_right(said: Call, part: str) -> Call:
    """A key does not need its door, nothing is driven to itself, and flowers that are watered are not picked."""
    thing, other = said.thing, said.other
    if said.verb == "needs" and _is_backwards(said, part):
        return call("needs", thing=other, other=thing)
    if said.verb == "attacks" and appearance(other).is_creature and not appearance(thing).is_creature:
        return call("attacks", thing=other, other=thing)
    if said.verb == "gives" and appearance(other).is_creature and appearance(thing).is_small:
        return call("bring", count=said.number, thing=thing, other=other)
    if said.verb == "needs" and says(rf"(has|holds|carries|carrying|keeps) (the|an?) (\w+ )?{other}", part):
        return Call("drops", said.slots)
    if said.slots.get("money") in (thing, other):
        return Call(said.verb, said.slots | {"money": "coin"})
    if said.verb == "needs" and appearance(thing).is_small and says(rf"(lost|wants|needs) (\w+ ){{1,2}}{thing}", part):
        return call("bring", count=said.number, thing=thing, other=other) if appearance(other).is_creature else said
    if said.verb == "drive" and {*words_of(thing)} <= {*words_of(other)}:
        return Call("drive", said.slots | {"thing": "car"})
    obeying = [verb for _, words, verbs in commands_in(part) if words_of(thing)[-1:] == words[-1:] for verb in verbs]
    is_plain = said.verb in ("collect", "defeat", "use", "talk", "reach")
    return _coloured(Call(obeying[0], said.slots) if is_plain and obeying and said.verb not in obeying else said, part)


def _placed(said: list[Statement], new: list[Statement], part: str, at: int) -> list[Statement]:
    """Among the part's calls, where the part says it."""
    earlier, later = words_of(part[:at]), words_of(part[at:])
    is_later = (isinstance(own, Call) and is_about(own, later) and not is_about(own, earlier) for own in said)
    index = next((i for i, found in enumerate(is_later) if found), len(said))
    return [*said[:index], *new, *said[index:]]


def _read_again(said: list[Statement], part: str) -> list[Statement]:
    said = [_put_right(own, part) if isinstance(own, Call) else own for own in said]
    levels: list[Statement] = [own for own in said if isinstance(own, Call) and own.verb == "level"]
    if len(levels) == 1 and (found := says(r"(second|next|2nd) (level|stage|one)|(level|stage) 2", part)):
        return _placed([own for own in said if own not in levels], levels, part, found.start())
    return said


def _is_idle(said: Statement, part: str, everything: list[Call]) -> bool:
    """Of a part that only says "it", a model makes a second goal for a thing that has one, or one for a hazard."""
    if isinstance(said, Call) and said.verb == "cannot":
        return bool(re.match(CUES["greeting"]["words"], part, re.I)) or without_the_place(part) != part
    if not isinstance(said, Call) or said.verb not in ("reach", "use", "collect") or is_about(said, words_of(part)):
        return False
    earlier = everything[: next(i for i, own in enumerate(everything) if own is said)]
    verbs = {own.verb for own in earlier if own.thing == said.thing}
    if appearance(said.thing).is_creature:
        return said.verb != "reach" and bool(verbs & {"defeat", "talk", "hp", "hurts", "deadly", "chases"})
    return not said.number and bool(verbs & ({"collect"} if said.verb == "collect" else {"use", "collect", "defeat"}))


def _with_my_health(said: list[Statement], part: str, request: str) -> list[Statement]:
    """The 4 of "I've got 4" is health, if health has been spoken of."""
    mine = CUES["i_have"]
    found = says(rf"{mine} (\d+)(?: (?:{HEALTH})\b(?! (?:potion|pack|kit))|\W*$)", part)
    if not (found and says(HEALTH, request)) or says(f"(when|once|if|until|after) {mine}", part):
        return said
    others = (own for own in said if not isinstance(own, Call) or (own.verb, own.thing) != ("hp", PLAYER))
    is_alone = len(numbers_in(part)) == 1 and not says(r"\w", part[found.end() :]) and found.start() < len("and but ")
    return [*([] if is_alone else others), call("hp", thing=PLAYER, n=found[1])]


def with_details(plan: Plan) -> Plan:
    plan = {part: _with_my_health(_read_again(said, part), part, " ".join(plan)) for part, said in plan.items()}
    everything = [own for said in plan.values() for own in calls_in(said)]
    plan = {part: [own for own in said if not _is_idle(own, part, everything)] for part, said in plan.items()}
    return {part: _counted(said, part, everything) for part, said in plan.items()}


def with_answer(plan: Plan, gap: Gap, line: str) -> Plan:
    return {**plan, gap.part: _placed(plan[gap.part], read(line), gap.part, gap.at)}


def setting_of(request: str) -> list[Statement]:
    return [said for line, words in CUES["plain"].items() if says(words, request) for said in read(line)]
