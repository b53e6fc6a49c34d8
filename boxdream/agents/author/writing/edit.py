"""From a plan to changes in a world that exists."""

import random
import re
from collections.abc import Callable

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.plan.game import MOST_OF_A_KIND, Game
from boxdream.agents.author.plan.names import PLAYER, names_in
from boxdream.agents.author.plan.phrases import GOALS, Call, Statement, call, calls_in
from boxdream.agents.author.writing import layout
from boxdream.agents.author.writing.draftsman import Draftsman
from boxdream.agents.author.writing.hooks import constant_name, declared, set_field, triple
from boxdream.agents.author.writing.level import wish_for
from boxdream.agents.author.writing.outline import Outline
from boxdream.agents.author.writing.rules import delete_rule, written_rules
from boxdream.agents.author.writing.source import Source, parts, text
from boxdream.agents.author.writing.world import write_game
from boxdream.worlds.starter import lua_string

USUAL = {"size": "{0.6, 0.6, 1.8}", "speed": "4", "reach": "2", "jump_height": "1"}  # the engine's
_SETTING = {"time": "time_of_day", **{name: name for name in ("weather", "ground", "walls", "view", "title")}}


def as_changes(statements: list[Statement], outline: Outline) -> list[Statement]:
    """What restates a number that the world has a constant for only changes that. What is changed must exist."""
    source = Source(outline.source)
    constants, kinds = source.constants(), {*outline.looks(), *[PLAYER] * (outline.player in source.kinds())}
    made = {said.thing for said in calls_in(statements) if "holder" not in said.slots}
    mortal = {kind for kind in source.kinds() if declared(source, kind, "hp")}
    mortal |= {PLAYER} if outline.player in mortal else set()
    found = list[Statement]()
    for said in statements:
        if isinstance(said, Call):
            stem = (
                "time limit"
                if said.verb == "time_limit"
                else f"{said.thing or said.verb} needed" * (said.verb in GOALS)
            )
            stem = f"{said.thing} price" if said.verb in ("sells", "buy") else stem
            count = said.number or outline.counts[said.thing]
            if (name := constant_name(stem)) in constants and count:
                said = call("constant", constant=name, amount=count)
            elif (said.verb, said.slots.get("field")) == ("set", "hp") and said.thing not in mortal:
                said = call("hp", thing=said.thing, n=max(round(float(said.slots["amount"])), 1))
            elif "holder" in said.slots and said.thing not in kinds | made:
                raise Impossible(f'The world has no kind called "{said.thing}".')
        found.append(said)
    if PLAYER in names_in(found) and PLAYER not in kinds:
        raise Impossible("The player's kind is made by code, which a plan cannot change.")
    return found


def write_edit(outline: Outline, game: Game, message: Callable[[str], str], seed: int = 0) -> str:
    source, dice = Source(outline.source), random.Random(seed)
    pen, comments = Draftsman(source, outline.player, message), [text(own) for own, _ in written_rules(source)]
    for said in game.said("delete_rule"):
        delete_rule(source, comments[int(said.slots["rule"]) - 1])
    write_game(pen, game, [], False)
    for kind in game.kinds.values():
        before = wanted = outline.counts[kind.name]
        for said in (said for said in game.calls if said.thing == kind.name and not kind.is_new):
            sign = {"add": 1, "remove": -1}.get(said.verb, 0)
            wanted = (
                said.number or wanted
                if said.verb == "there"
                else wanted + sign * (said.number or (1 if sign > 0 else wanted))
            )
        wanted = sum(kind.counts.values()) if kind.is_new else max(wanted, 0)
        if wanted - before > MOST_OF_A_KIND:
            raise Impossible(f"An edit adds at most {MOST_OF_A_KIND} of a kind.")
        layout.add(source, kind.name, max(wanted - before, 0), wish_for(game, kind, None, []), outline.player, dice)
        layout.remove(source, kind.name, max(before - wanted, 0))
    for said in game.calls:
        _change(pen, said)
    return str(source)


def _change(pen: Draftsman, said: Call) -> None:
    source, verb = pen.source, said.verb
    kind = pen.player if said.thing == PLAYER or verb == "player_is" else said.thing
    if verb in _SETTING:
        if not source.calls("world"):
            source.define("world {}")
        source.set_field(source.calls("world")[0][1][0], _SETTING[verb], lua_string(*said.slots.values()))
    elif verb == "constant":
        if value := source.constants().get(said.slots["constant"]):  # it may have gone with its rule
            source.replace(value, said.slots["amount"])
    elif verb in ("color", "look", "player_is"):
        set_field(
            source,
            kind,
            "color" if verb == "color" else "look",
            lua_string(said.slots.get("color") or said.slots["look"]),
        )
    elif verb in ("set", "multiply"):
        field, amount = said.slots["field"], said.slots["amount"]
        old = text(declared(source, kind, field)) or USUAL.get(field)
        if field == "size":
            _scale(source, kind, amount)
        elif verb == "set" and old in source.constants():
            source.replace(source.constants()[old], amount)
        elif verb == "set":
            set_field(source, kind, field, amount)
        elif old:
            set_field(
                source, kind, field, f"{float(old) * float(amount):g}" if _is_number(old) else f"({old}) * {amount}"
            )
        else:
            raise Impossible(f'"{kind}" has no {field} to multiply.')


def _is_number(code: str) -> bool:
    return bool(re.fullmatch(r"\d*\.?\d+", code))


def _scale(source: Source, kind: str, by: str) -> None:
    size = declared(source, kind, "size")
    sides = [text(side) for side in parts(size)] if size else USUAL["size"].strip("{}").split(", ")
    if len(sides) == 3 and all(map(_is_number, sides)):
        set_field(source, kind, "size", triple([float(side) * float(by) for side in sides]))
    else:
        set_field(source, kind, "size", f"scaled({text(size)}, {by})")
        source.use_helper("scaled")
