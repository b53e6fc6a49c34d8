"""How an edit's goals stand to what won the world before: as another way, as more to do, or in its place."""

import re

from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.editing.passages import written_rules
from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.cues import EDIT_CUES, says
from boxdream.agents.author.plan.game import Game
from boxdream.agents.author.plan.phrases import GOALS, Call, Rule, Statement, call, calls_in
from boxdream.agents.author.plan.quest import ANY_TIME
from boxdream.agents.author.plan.step import Step
from boxdream.agents.author.writing.draftsman import Draftsman
from boxdream.agents.author.writing.hooks import has_code
from boxdream.agents.author.writing.source import Source, callees, content, fields, parts, text
from boxdream.agents.author.writing.steps import add_step

FIRST_GOAL = "first goal"  # as the helper `achieved` has it
_CAUSES = {"reach": "touch", "climb": "touch", "use": "use", "talk": "use", "collect": "has", "defeat": "dead"}
_CAUSES |= {"survive": "seconds", "score": "score"}
_DONE = {"collect": "has", "buy": "has", "defeat": "dead", "use": "used", "talk": "used"}


def deeds_in(source: Source) -> list[str]:
    return [deed for row in parts(source.locals().get("QUEST")) if (deed := content(fields(parts(row)[0]).get("deed")))]


def _wins_already(name: str, outline: Outline) -> bool:
    rules = (text(comment) for comment, _ in written_rules(outline.code))
    by_rule = any(re.search(rf" {re.escape(name)}\b.*: win", rule) for rule in rules)
    return bool(name) and (by_rule or has_code(outline.code, name, r"\bwin\b"))


def _barred(said: Call, goals: list[Call], outline: Outline) -> Rule:
    """A rule with no effect: its thing does nothing until what it needs is had, dead or used."""
    looks = appearance(outline.looks.get(said.other, said.other))
    is_foe = looks.is_creature and (said.other in outline.foes or said.other not in outline.looks)
    usual = "dead" if is_foe else "has" if looks.is_small else "used"
    verb = next((_DONE[goal.verb] for goal in goals if goal.thing == said.other and goal.verb in _DONE), usual)
    count = said.number or ("all" if outline.counts[said.other] > 1 else None)
    return Rule(call("use", thing=said.thing), (call(verb, count=count, thing=said.other),), ())


def with_goals(found: list[Statement], outline: Outline, request: str) -> list[Statement]:
    """With a mark, `besides` or `instead`, unless they are another way. An edit not about winning has none."""
    stated, old = [said for said in found if isinstance(said, Call) and said.verb in GOALS], deeds_in(outline.code)
    aims = [said.thing for said in stated]
    needed = [said.other for said in calls_in(found) if said.verb == "needs" and said.thing in aims]
    restated = any(_wins_already(name, outline) for name in (*aims, *needed))
    goals = stated if says(EDIT_CUES["wins"], request) or restated else []
    goals = [said for said in goals if f"{said.verb} {said.thing}" not in old]
    kept = list[Statement]()
    for said in (said for said in found if said in goals or said not in stated):
        is_bar = isinstance(said, Call) and said.verb == "needs" and all(goal.thing != said.thing for goal in goals)
        kept.append(_barred(said, stated, outline) if is_bar and isinstance(said, Call) else said)
    kept += [Call("sells", said.slots) for said in stated if said.verb == "buy" and said not in goals]
    is_another_way = says(EDIT_CUES["wins_too"], request)
    if not goals:
        return kept
    if not (is_another_way or old) and (restated or says(EDIT_CUES["wins_instead"], request)):
        return [*kept, call("instead")]
    if not is_another_way and says(EDIT_CUES["wins_besides"], request):
        return [*kept, call("besides"), *[call("any_time")] * bool(says(r"before|first\b", request))]
    if len(goals) > 1 or goals[0].verb not in _CAUSES or any(own.verb == "needs" for own in calls_in(kept)):
        return kept + [call("besides")] * bool(old)
    (goal,) = goals
    is_all = goal.verb == "collect" and not goal.number
    return [
        Rule(Call(_CAUSES[goal.verb], goal.slots | {"count": "all"} if is_all else goal.slots), (), (call("win"),))
        if said == goal
        else said
        for said in kept
    ]


def join_goals(pen: Draftsman, game: Game) -> None:
    """What won before becomes the first step of a quest, or no step at all. It is done before the quest is written."""
    source = pen.source
    if not (game.said("besides") or game.said("instead")):
        return
    if not (old := deeds_in(source)):
        wins = callees([source.root], "win")
        source.replace_all((name, "achieved") for name in wins)
        old = [FIRST_GOAL] * bool(wins and game.said("besides"))
        add_step(pen, [f'deed = "{FIRST_GOAL}"', f"hint = {pen.quoted('Finish your task')}"] * bool(old))
        source.use_helpers("achieved()" * bool(wins))
    for step in game.steps:
        if step.verb not in ANY_TIME and not game.said("any_time"):
            step.after += map(Step, old)
