"""Writing a quest: the table of its steps, with a hint for each."""

from boxdream.agents.author.plan.appearance import DOORS
from boxdream.agents.author.plan.game import Game
from boxdream.agents.author.plan.names import plural
from boxdream.agents.author.plan.step import Step
from boxdream.agents.author.writing import hooks
from boxdream.agents.author.writing.draftsman import ENDINGS, Draftsman
from boxdream.worlds.starter import lua_string

_HINTS = {
    "collect": "Collect the {things}",
    "defeat": "Defeat the {things}",
    "use": "Use the {things}",
    "talk": "Talk to the {things}",
    "reach": "Get to the {things}",
    "climb": "Climb up to the {things}",
    "bring": "Bring the {things} to the {other}",
    "lead": "Lead the {things} to the {other}",
    "push": "Push the {things} to the {other}",
    "board": "Ride the {things}",
    "buy": "Buy the {things} from the {other}",
    "survive": "Survive",
    "score": "Score points",
}
_LIGHTS = ("torch", "brazier", "lantern", "campfire", "lamp", "street-lamp")
_KEYS = {"use": "E", "talk": "E", "bring": "E", "lead": "E", "board": "E", "buy": "E", "defeat": "F", "climb": "Space"}


def hint(game: Game, step: Step) -> str:
    kind, form = game.kinds.get(step.thing), _HINTS[step.verb]
    if kind and step.verb == "use":
        opened = kind.looks.look in (*DOORS, "chest", "crypt", "coffin", "trapdoor")
        form = form.replace("Use", "Open" if opened else "Light" if kind.looks.look in _LIGHTS else "Use")
    elif kind and step.verb == "board" and not kind.looks.is_creature:
        form = form.replace("Ride", "Get into")
    elif kind and step.verb == "defeat" and not kind.looks.is_creature:
        form = form.replace("Defeat", "Destroy")
    return form.format(things=plural(step.thing) if step.count != 1 else step.thing, other=step.other)


def opens_itself(game: Game, step: Step) -> bool:
    """A door does, when a lever or a fight is all that it waits for."""
    worked = step.needs and not any(need.verb in ("collect", "buy") for need in step.needs)
    return bool(worked) and step.verb == "use" and game.kinds[step.thing].looks.is_door and step is not game.steps[-1]


def wares(game: Game, seller: str) -> list[str]:
    offers = [said for said in game.calls if said.verb in ("sells", "buy") and said.thing in game.kinds]
    return list(dict.fromkeys(said.thing for said in offers if said.other == seller))[:8]


def add_step(pen: Draftsman, row: list[str]) -> None:
    """With no `row`, it only makes sure that there is a quest."""
    source = pen.source
    if "QUEST" not in source.locals():
        source.define(f"local VICTORY = {pen.quoted(ENDINGS['win'])}")
        source.define("local QUEST = {\n}")
    if row:
        source.add_item(source.locals()["QUEST"], f"{{ {', '.join(row)} }}", own_line=True)


def write_quest(pen: Draftsman, game: Game, levels: list[str]) -> None:
    """A world that has a quest gets more steps."""
    source = pen.source
    for step in game.steps:
        key = f" ({_KEYS[step.verb]})" if step.verb in _KEYS else ""
        row = [f"deed = {lua_string(step.deed)}", f"hint = {lua_string(pen.message(hint(game, step)) + key)}"]
        if step.count != 1 and (step.verb != "bring" or is_shared(game, step)):
            row += [f"needs = {hooks.name_number(source, f'{step.thing or step.verb} needed', step.count or 1)}"]
        row += [f"after = {{ {', '.join(lua_string(own.deed) for own in step.after)} }}"] * bool(step.after)
        row += [f"level = {lua_string(levels[step.level])}"] if len(levels) > 1 else []
        add_step(pen, row)
    if game.steps:
        source.use_helper("things_to_do")
        hooks.show(source, "things_to_do()")
    if any(step.verb == "survive" for step in game.steps):
        source.use_helper("advance")
        hooks.add_to_function(
            source, "tick", 'if time >= 1 and player:cooldown("second", 1) then advance "survive" end'
        )


def is_shared(game: Game, step: Step) -> bool:
    """Each of several gets one."""
    return step.count != 1 and sum(game.kinds[step.other].counts.values()) >= (step.count or 1)
