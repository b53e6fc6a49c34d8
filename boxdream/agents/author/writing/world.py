"""From a plan to a new world: its place, its maps, and everything on them."""

import random
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from boxdream.agents.author.plan.appearance import Appearance, appearance
from boxdream.agents.author.plan.game import Game
from boxdream.agents.author.plan.places import PLACES, Place
from boxdream.agents.author.writing import cast, layout
from boxdream.agents.author.writing.deeds import DeedWriter
from boxdream.agents.author.writing.draftsman import Draftsman
from boxdream.agents.author.writing.hooks import set_field, triple
from boxdream.agents.author.writing.level import HERO, Level
from boxdream.agents.author.writing.rules import RuleWriter
from boxdream.agents.author.writing.sighted import Sighted, write_sighted
from boxdream.agents.author.writing.source import Source, indent
from boxdream.agents.author.writing.steps import write_quest
from boxdream.errors import printable
from boxdream.looks import BOX
from boxdream.worlds.starter import lua_string

_SHOOT = (
    'action "shoot" { key = "click", run = function(who) if who:cooldown("shot", 0.3) then who:shoot "shot" end end }'
)


class Heading(NamedTuple):
    request: str  # as the user wrote it
    title: str
    place: str


def _declare(pen: Draftsman, game: Game, cramped: bool) -> None:
    for kind in game.kinds.values():
        if kind.is_new and kind.name not in pen.source.kinds():
            cast.declare(pen, kind, cramped)


def write_game(pen: Draftsman, game: Game, levels: list[str], cramped: bool) -> None:
    """The kinds, the quest and the rules, in a new world or an old one."""
    _declare(pen, game, cramped)
    write_quest(pen, game, levels)
    for kind in game.kinds.values():
        cast.animate(pen, game, kind)
        DeedWriter(pen, game, kind).write()
    if "hp" in game.player.facts:
        set_field(pen.source, pen.player, "hp", str(game.player.number("hp")))
        pen.make_mortal(pen.player)
    if "shoots" in game.player.facts and _SHOOT not in str(pen.source):
        cast.arm(pen)
        pen.source.declare(_SHOOT)
    for rule in game.rules:
        if rule.then:
            RuleWriter(pen).write(rule)
    for rule in game.rules:
        if not rule.then:
            RuleWriter(pen).bar(rule.when.thing, *rule.if_)


def _hero(game: Game, place: Place, is_dark: bool) -> str:
    played = (appearance(said.slots["look"]) for said in game.said("player_is"))
    chosen = next((own for own in played if own.look != BOX), Appearance(place.hero))
    traits = [f'look = "{chosen.look}"', *[f'color = "{chosen.color}"'] * bool(chosen.color)]
    traits += [f"size = {triple((0.6, 0.6, max(chosen.size[2], 0.8)))}"] * (chosen.size[2] < 1.6)
    traits += ["player = true, solid = true", *["light = { range = 7 }"] * is_dark]
    return f'kind "{HERO}" {{ {", ".join(traits)} }}'


def _levels(names: list[str], levels: list[Level]) -> list[str]:
    if len(levels) == 1:
        return [levels[0].map(), f"function start()\n{indent(levels[0].start(), '  ')}\nend"]
    starts = (indent(f"setting {{ {level.setting()} }}\n{level.start()}", "    ") for level in levels)
    return [
        f"level {lua_string(name)} {{\n{indent(level.map(), '  ')},\n  start = function()\n{start}\n  end,\n}}"
        for name, level, start in zip(names, levels, starts, strict=True)
    ]


def write_world(
    game: Game, heading: Heading, message: Callable[[str], str], sighted: Sighted | None = None, seed: int = 0
) -> str:
    dice, count = random.Random(f"{heading.request} {seed}"), 1 + max((step.level for step in game.steps), default=0)
    places = [heading.place, *(said.slots["place"] for said in game.said("level"))][-count:]
    names = [place if places.count(place) == 1 else f"{place} {i}" for i, place in enumerate(places, 1)]
    levels = [Level(game, i, place, sighted, dice) for i, place in enumerate(places)]
    about = [f"-- {line}" for line in textwrap.wrap(printable(" ".join(heading.request.split())), 113)]
    own = f"title = {lua_string(message(heading.title))}, cell = {layout.CELL},"
    kinds = [_hero(game, PLACES[places[0]], not sighted and any(level.is_dark for level in levels))]
    if not sighted:
        own += ' view = "third",' * (not game.said("maze") and "shoots" not in game.player.facts)
        own += f"\n  {levels[0].setting()},"
        kinds = ['kind "wall" { solid = true }', 'kind "scenery" {}', *kinds]
    opening = "\n".join([*about, f"world {{\n  {own}\n}}"])
    source = Source("\n\n".join([opening, "\n".join(kinds), *_levels(names, levels)]) + "\n")
    pen = Draftsman(source, HERO, message)
    if sighted:
        _declare(pen, game, False)  # first, so that the scenery takes other names
        write_sighted(source, sighted, levels[0].rows)
    write_game(pen, game, names, bool(game.said("maze")))
    for i, level in enumerate(levels):
        level.fill(source, i if count > 1 else None, not sighted)
    return str(source)
