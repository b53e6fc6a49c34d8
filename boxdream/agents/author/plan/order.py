"""A plan as one list, with marks for what the whole request says: which goals wait, and how they are done."""

import re
from itertools import islice

from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.cues import CUES, Plan, is_about, says, words_of
from boxdream.agents.author.plan.names import PLAYER, names_in
from boxdream.agents.author.plan.phrases import GOALS, Call, Statement, call, calls_in

_LATER = r"^(?:and |but )?(?:only )?(?:then|after|afterwards|once|finally|next|lastly|when|with (?:it|that|the))\b"
_SOONER = "first(?! level| stage)|beforehand|(?:on|along) the way|only (?:after|once|when|if)|until|unless|need|must"
_IN_TURN = r"before|after|once|until|first\b|in (this |that |the )?order|so (that )?(i|you)"
_MARKS = {
    "any_order": "(any|either|whichever|whatever) order",
    "by_touch": r"(?<!n.t )(?<!not )(?<!you )(touch|step on|walk over) (the|all|each|\d)",
    "numbered": "in (the (right|correct) )?(order|sequence)(?! to)",
}
_FRIENDLY = ("needs", "talk", "gives", "says", "there", "reach")


def _with_its_goal(said: Statement, part: str, plan: Plan) -> list[Statement]:
    """Until its totems are destroyed, they are to be destroyed, and not picked up."""
    if not (isinstance(said, Call) and said.verb == "needs"):
        return [said]
    needed, everything = words_of(said.other), [own for statements in plan.values() for own in calls_in(statements)]
    after = re.split(rf"\b{needed[-1][:4]}\w* ", part, flags=re.I)[1:] if needed else []
    verbs = [verb for verb, words in CUES["done_by"].items() if after and says(words, " ".join(after[0].split()[:4]))]
    if not verbs or any(own.verb in GOALS and is_about(own, needed[-1:]) for own in everything):
        return [said]
    return [call(verbs[0], count=said.number, thing=said.other), said]


def _hidden(part: str, plan: Plan) -> list[Statement]:
    cue = CUES["hidden"]
    if not (found := says(cue["words"], part)) or not says(cue["when"], part) or says(cue["unless"], part):
        return []
    names = names_in(own for said in plan.values() for own in said)
    spoken = (name for word in reversed(words_of(part[: found.start()])) for name in names if word in words_of(name))
    return [call("hidden", thing=name) for name in islice(spoken, 1)]


def _as_a_delivery(said: Call, everything: list[Call]) -> Call:
    """What a friend needs is brought to it."""
    if said.verb != "needs" or not (appearance(said.thing).is_creature and appearance(said.other).is_small):
        return said
    if any(own.thing == said.thing and own.verb not in _FRIENDLY for own in everything):
        return said
    return call("bring", count=said.number, thing=said.other, other=said.thing)


def _of_a_part(part: str, plan: Plan) -> list[Statement]:
    said, everything = plan[part], [own for said in plan.values() for own in calls_in(said)]
    if not says(CUES["harm"], part):
        said = [_as_a_delivery(own, everything) if isinstance(own, Call) else own for own in said]
    said = [own for statement in said for own in _with_its_goal(statement, part, plan)]
    in_turn = says(_IN_TURN, part) and all(own.verb not in ("time_limit", "attacks") for own in calls_in(said))
    later = [own for own in said if isinstance(own, Call) and own.verb in GOALS][1:] if in_turn else []
    return _hidden(part, plan) + [own for one in said for own in ([call("then"), one] if one in later else [one])]


def _marks(calls: list[Call], request: str) -> list[Call]:
    verbs, found = {own.verb for own in calls}, [call(mark) for mark, words in _MARKS.items() if says(words, request)]
    if "defeat" in verbs and "shoots" not in verbs and says(r"shoot\b", request):
        found.append(call("shoots", thing=PLAYER))
    if verbs & {"drive", "board"} and not says("get out|got out|on foot(?! *[.,])|walk|park|leave the", request):
        found.append(call("stay_aboard"))
    harmful = {own.thing for own in calls if own.verb in ("deadly", "hurts")}
    return found + [call("chases", thing=own.thing) for own in calls if own.verb == "follows" and own.thing in harmful]


def _among_the_rest(said: Call, calls: list[Call], request: str) -> list[Statement]:
    """What appears in its turn is not dropped, nor is a foe a gift. A count of what is for sale is of the money."""
    if said.verb == "drops" and call("hidden", thing=said.other) in calls:
        return []
    if said.verb == "gives" and any((own.verb, own.thing) == ("defeat", said.other) for own in calls):
        return []
    if said.verb == "reach" and any((own.verb, own.other) == ("attacks", said.thing) for own in calls):
        return []  # it is the foes who go there
    if said.verb == "sells" and says(r"(?<!can )(?<!may )(buy|purchas)", request):
        return [said if any(own.verb == "buy" for own in calls) else Call("buy", said.slots)]
    money = [own.slots["money"] for own in calls if "money" in own.slots and own.thing == said.thing]
    return [Call("there", said.slots | {"thing": money[-1]}) if money and said.verb == "there" else said]


def in_order(plan: Plan) -> list[Statement]:
    request, found, after_first = " ".join(plan), list[Statement](), False
    for part in plan:
        if says(_LATER, part) or after_first:
            found.append(call("then"))
        elif found and says(_SOONER, part):
            found.append(call("first"))
        found += (said := _of_a_part(part, plan))
        after_first = bool(says(r"^first\b", part)) and any(isinstance(own, Call) and own.verb in GOALS for own in said)
    calls = calls_in(found)
    kept = [
        own for said in found for own in (_among_the_rest(said, calls, request) if isinstance(said, Call) else [said])
    ]
    return [*kept, *_marks(calls, request)]
