"""The requests of `bench create`, and the judging of a world against one: what it does, and how its things look."""

import json
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from boxdream.engine.drawing import box_of
from boxdream.engine.rules import Rules
from boxdream.engine.sandbox import RuleError
from boxdream.engine.scenarios import list_scenarios, play_scenario
from boxdream.engine.state import State
from boxdream.engine.world import World
from boxdream.files import read_text
from boxdream.looks.casting import cast
from boxdream.looks.words import material_named
from boxdream.scene import Box
from boxdream.worlds import shipped, starter

FOLDER = Path(__file__).with_name("requests")
BASES = shipped() | {"starter": starter.FOLDER / "world.lua", "orchard": FOLDER / "orchard.lua"}
_FILES = {"dev": ["dev/first", "dev/edits", "dev/quests"], "test": ["test/easy", "test/hard", "test/edits"]}
_GROUNDS = {"meadow": "grass", "town": "cobblestone", "desert": "sand", "snow": "snow"}  # of each palette


class Verdict(NamedTuple):
    fault: str | None  # the first way in which it does not do what was asked
    misfits: dict[str, str]  # the named things that look wrong, and what they are drawn as
    wrong_ground: str | None  # what is underfoot, if it does not suit the named place


class Case(NamedTuple):
    name: str  # of its world's file: "create-07"
    request: str
    base: Path | None  # the world to edit
    language: str
    hard: bool  # it states three or more conditions
    looks: dict[str, list[str]]  # that would fit each thing that it names
    grounds: list[str]  # that would fit the place that it names
    checks: Rules
    scenarios: list[int]  # which of those are its own

    def judge(self, rules: Rules) -> Verdict:
        """Every check is played, since a thing may show in only one. Raises UserError if the world does not load."""
        faults, drawn, underfoot = list[str](), dict.fromkeys(self.looks, "nothing"), ["nothing"]

        def hear(line: str) -> None:
            match line.split():
                case ["noticed", "place"]:
                    underfoot[:] = _underfoot(world.state)
                case ["noticed", thing, number] if number.isdecimal() and int(number) in world.state.entities:
                    state = world.state
                    drawn[thing] = _drawn_as(box_of(state.entities[int(number)], state.motions, state.tick), state)

        with World(rules, log=lambda _: None) as world:
            world.log = hear
            for index in reversed(self.scenarios):  # the first plays the whole game, so what it sees stands
                try:
                    world.restart(world.rules, 0)
                    world.ask("scenarios", self.checks.source, test=self.checks.name)
                    play_scenario(world, self.checks, index)
                except RuleError as error:
                    faults.append(re.sub(r'^expected nil, and found "(.* .*)"\.$', r"\1", error.cause))
        misfits = {thing: drawn[thing] for thing, fitting in self.looks.items() if drawn[thing] not in fitting}
        suits = not self.grounds or not set(self.grounds).isdisjoint(underfoot)
        return Verdict(faults[-1] if faults else None, misfits, None if suits else " on ".join(underfoot))


def _drawn_as(box: Box, state: State) -> str:
    found = cast(box.look, box.written, box.material, state.files)
    return found.pattern if isinstance(found.pattern, str) and not found.variants else found.name


def _underfoot(state: State) -> list[str]:
    """The materials of any floors that the player stands on, and the ground's."""
    scene = state.scene()
    x, y, z = state.entities[state.player].position if state.player in state.entities else (0, 0, 0)
    floors = [
        _drawn_as(box, state)
        for box in scene.boxes
        if abs(box.position[0] - x) <= box.size[0] / 2
        and abs(box.position[1] - y) <= box.size[1] / 2
        and box.position[2] + box.size[2] < z + 0.2
    ]
    ground = material_named(scene.setting.ground or "") or _GROUNDS.get(scene.setting.palette or "", "any ground")
    return [*floors, ground]


def cases(split: str) -> list[Case]:
    glossary = tomllib.loads(read_text(FOLDER / f"{split}.toml"))
    things = glossary["things"]
    words = ", ".join(f"{name} = {json.dumps(entry['words'], ensure_ascii=False)}" for name, entry in things.items())
    parts = [read_text(FOLDER / f"{name}.lua") for name in ("finding", "moves", "steps", *_FILES[split])]
    checks = Rules(f"{split}.lua", "\n".join([f"local WORDS = {{ {words} }}", *parts]))
    titles, found = list_scenarios(checks), list[Case]()
    for title in dict.fromkeys(titles):
        text, language, difficulty, named, place = title.split("\t")
        world, _, request = text[1:].partition("] ") if text.startswith("[") else ("", "", text)
        number = 1 + sum(bool(case.base) == bool(world) for case in found)
        case = Case(
            name=f"{'edit' if world else 'create'}-{number:02d}",
            request=request,
            base=BASES[world] if world else None,
            language=language,
            hard=difficulty == "hard",
            looks={thing: things[thing]["looks"].split() for thing in named.split()},
            grounds=glossary["places"][place].split() if place else [],
            checks=checks,
            scenarios=[index for index, other in enumerate(titles, 1) if other == title],
        )
        found.append(case)
    return found
