"""`boxdream test`: play a world's walkthrough, and the scenarios that its author wrote beside it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from boxdream.engine.inputs import parse_inputs, read_inputs
from boxdream.engine.rules import Rules
from boxdream.engine.sandbox import RuleError
from boxdream.engine.world import World
from boxdream.errors import UserError


class Result(NamedTuple):
    name: str
    fault: str | None


def run_walkthrough(rules: Rules, path: Path, seed: int) -> Result:
    name = f"{path.name} wins"
    try:
        with World(rules, seed) as world:
            for keys in read_inputs(path):
                world.step(keys)
    except UserError as error:
        return Result(name, str(error))
    if world.state.outcome == "win":
        return Result(name, None)
    ending = f"lost: {world.state.ending}" if world.state.outcome else "neither won nor lost"
    return Result(name, f"{path}: at tick {world.state.tick} the world is {ending}")


def _resume(world: World, tests: Rules, index: int) -> dict[str, Any]:
    asked: dict[str, Any] = world.ask("resume", index, test=tests.name).json()
    for line in asked["printed"]:
        world.log(line)
    return asked


def play_scenario(world: World, tests: Rules, index: int) -> None:
    while "press" in (asked := _resume(world, tests, index)):
        try:
            inputs = parse_inputs(asked["press"].replace(";", "\n"))
        except UserError as error:
            raise RuleError(tests.name, asked["line"], str(error).partition(": ")[2]) from None
        for keys in inputs:
            world.step(keys)
    if fault := asked.get("fault"):
        raise (world.rules if fault.get("chunk") == "world" else tests).fault(fault.get("line"), fault["message"])
    if not asked["checks"]:
        raise RuleError(tests.name, None, "this scenario expects nothing, so it cannot fail. Add an expect.")


def list_scenarios(tests: Rules) -> list[str]:
    with World(Rules("", "")) as world:
        return list(world.ask("scenarios", tests.source, test=tests.name).json())


def run_scenarios(rules: Rules, tests: Rules, seed: int, only: str | None = None) -> Iterator[Result]:
    """Each starts from a fresh world. `only` picks those of one name."""
    with World(rules, seed) as world:
        for index, name in enumerate(world.ask("scenarios", tests.source, test=tests.name).json(), 1):
            if only not in (None, name):
                continue
            try:
                world.restart(world.rules, seed)
                world.ask("scenarios", tests.source, test=tests.name)
                play_scenario(world, tests, index)
                yield Result(name, None)
            except RuleError as error:
                yield Result(name, str(error))
