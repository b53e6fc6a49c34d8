"""From a plan to changes in a world that exists."""

import random
from collections.abc import Callable

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.editing.amounts import changed
from boxdream.agents.author.editing.goals import join_goals
from boxdream.agents.author.editing.numbers import spawned
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.editing.passages import delete_rule, messages, written_rules
from boxdream.agents.author.editing.retune import retune, retune_constant
from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.game import MOST_OF_A_KIND, SEVERAL, Game, Kind
from boxdream.agents.author.plan.names import PLAYER
from boxdream.agents.author.plan.phrases import Call, calls_in
from boxdream.agents.author.writing import layout
from boxdream.agents.author.writing.draftsman import Draftsman
from boxdream.agents.author.writing.hooks import code_of, constant_name, declared, set_field, set_setting
from boxdream.agents.author.writing.level import wish_for
from boxdream.agents.author.writing.source import Source, callees, calls_within, content, fields, text
from boxdream.agents.author.writing.world import write_game
from boxdream.looks import BOX
from boxdream.looks.words import meaning
from boxdream.worlds.starter import lua_string

_SETTING = {"time": "time_of_day", **{name: name for name in ("weather", "ground", "walls", "view")}}


def write_edit(outline: Outline, game: Game, message: Callable[[str], str], seed: int = 0) -> str:
    source, dice = Source(outline.source), random.Random(seed)
    pen = Draftsman(source, outline.player, message)
    _take_back(pen, game)
    join_goals(pen, game)
    write_game(pen, game, [], False)
    for said in sorted(game.calls, key=lambda said: said.verb != "look"):
        _change(pen, outline, said)
    for kind in game.kinds.values():
        _recount(pen, game, kind, outline.counts[kind.name], dice)
    for said in game.said("constant"):  # there must be as many as are needed
        for name in (name for name in outline.looks if constant_name(f"{name} needed") == said.slots["constant"]):
            if name not in game.kinds and outline.counts[name]:
                short = int(float(text(source.constants().get(said.slots["constant"])) or 0)) - outline.counts[name]
                _add(pen, name, short, layout.Wish(), dice)
    return str(source)


def _take_back(pen: Draftsman, game: Game) -> None:
    """Messages and rules go by their numbers in the file as it was, so these come first."""
    source = pen.source
    said, comments = messages(source), [text(own) for own, _ in written_rules(source)]
    reworded = {int(own.slots["message"]): own.slots["text"] for own in game.said("reword")}
    source.replace_all((said[i - 1].node, pen.quoted(words)) for i, words in reworded.items())
    for own in game.said("delete_rule"):
        delete_rule(source, comments[int(own.slots["rule"]) - 1])
    for own in (own for own in game.calls if own.thing in source.kinds() and own.thing in game.kinds):
        is_tamed = own.verb == "hurts" or (own.slots.get("field"), own.slots.get("amount")) == ("damage", "0")
        if is_tamed and "deadly" not in game.kinds[own.thing].facts:
            delete_rule(source, f"-- When player touches {own.thing}: lose")
            source.replace_all((name, "say") for name in callees(code_of(source, own.thing)[:1], "lose"))
        elif own.verb == "unlock":
            if not (tests := calls_within(code_of(source, own.thing)[:1], r"\w+:has")):
                raise Impossible(f'A plan does not see what "{own.thing}" needs.')
            source.replace_all((node, f"(true or {text(node)})") for node, _ in tests)


def _wanted(game: Game, kind: Kind, count: int) -> int:
    if kind.is_new:
        return sum(kind.counts.values())
    for said in (said for said in game.calls if said.thing == kind.name):
        if said.verb == "add":
            count += said.number or (SEVERAL if game.is_plural(kind) else 1)
        elif said.verb == "remove":
            count = max(count - (said.number or count), 0)
        elif said.verb == "there":
            count = said.number or count
        elif said.slots.get("field") == "count":
            count = round(changed(count, said.slots["amount"], "count"))
    needed = [step.count or 0 for step in game.steps if step.thing == kind.name]
    needed += [
        said.number or 0 for said in calls_in(game.rules) if said.verb in ("has", "dead") and said.thing == kind.name
    ]
    return count if game.is_made(kind.name) or not count else max([count, *needed])


def _add(pen: Draftsman, name: str, count: int, wish: layout.Wish, dice: random.Random) -> None:
    if count > MOST_OF_A_KIND:
        raise Impossible(f"An edit adds at most {MOST_OF_A_KIND} of a kind.")
    layout.add(pen.source, name, max(count, 0), wish, pen.player, dice)


def _recount(pen: Draftsman, game: Game, kind: Kind, before: int, dice: random.Random) -> None:
    source, wanted = pen.source, _wanted(game, kind, before)
    is_banished = not wanted and "remove" in kind.facts and not (kind.facts["remove"].number or game.is_made(kind.name))
    if is_banished and (not before or source.calls("level")):  # it comes later, in a wave or a level
        return pen.add(kind.name, "on_spawn", "{self}:remove()")
    _add(pen, kind.name, wanted - before, wish_for(game, kind, None, []), dice)
    needed = source.constants().get(constant_name(f"{kind.name} needed"))
    if needed and 0 < wanted < min(float(text(needed)), before):
        source.replace(needed, str(wanted))
    return layout.remove(source, kind.name, max(before - wanted, 0))


def _change(pen: Draftsman, outline: Outline, said: Call) -> None:
    source, verb = pen.source, said.verb
    if verb in _SETTING:
        set_setting(source, _SETTING[verb], lua_string(*said.slots.values()))
    elif verb == "title":
        set_setting(source, verb, pen.quoted(said.slots["text"]))
    elif verb == "constant":
        retune_constant(source, said.slots["constant"], said.slots["amount"])
    elif verb == "set" and said.slots["field"] != "count":
        retune(source, outline, said.thing, said.slots["field"], said.slots["amount"])
    elif verb == "label":
        _restyle(pen, said, verb, pen.quoted(said.slots["text"]))
    elif verb == "color":
        _restyle(pen, said, verb, lua_string(said.slots[verb]))
    elif verb == "look":
        look, color = appearance(words := said.slots[verb])
        if look == BOX and not meaning(words).known:
            raise Impossible(f'There is no look called "{words}". `boxdream looks` lists them.')
        _restyle(pen, said, verb, lua_string(words if look == meaning(words).look else look))
        if color or content(declared(source, outline.kind(said.thing), "color")):  # a banana is not a plum's purple
            _restyle(pen, said, "color", lua_string(color) if color else "nil")


def _restyle(pen: Draftsman, said: Call, field: str, value: str) -> None:
    """A player that is spawned as one of a crowd is changed there, and alone."""
    source, is_player = pen.source, said.thing == PLAYER
    kind = pen.player if is_player else said.thing
    if is_player and (tables := spawned(source, kind, True)):
        return source.set_field(tables[0], field, value)
    set_field(source, kind, field, value)
    return source.replace_all(
        (own, value) for table in spawned(source, kind, False) if (own := fields(table).get(field))
    )
