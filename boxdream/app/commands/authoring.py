"""new, check and test."""

from typing import Annotated

import typer

from boxdream.app.commands import options as opt
from boxdream.engine.rules import Rules
from boxdream.errors import UserError, printable
from boxdream.worlds import find_world, scenarios_of, walkthrough_of


def new(name: Annotated[str, typer.Argument(help="The world's name, or its path.")], force: opt.Force = False) -> None:
    """Write a small playable world, with its walkthrough and its test."""
    from boxdream.worlds.starter import write_starter

    world, *others = write_starter(name, force)
    print(printable(f"Wrote {world}, with {', '.join(path.name for path in others)}.\nPlay it: boxdream play {world}"))


def check(world: opt.World) -> None:
    """Find a world's mistakes, without a window."""
    from boxdream.engine.check import check as find_mistakes

    rules = Rules.read(find_world(world))
    findings = find_mistakes(rules)
    lines = [f"{rules.name}:{line}: {'' if is_error else 'note: '}{message}" for line, message, is_error in findings]
    if any(finding.is_error for finding in findings):
        raise UserError("\n".join(lines))
    print(printable("\n".join([*lines, f"{rules.name}: no mistakes found."])))


def test(world: opt.World, seed: opt.Seed = 0) -> None:
    """Play the walkthrough WORLD.keys, and run the scenarios in WORLD.test.lua."""
    from boxdream.engine.scenarios import run_scenarios, run_walkthrough

    path = find_world(world)
    rules, walkthrough, scenarios = Rules.read(path), walkthrough_of(path), scenarios_of(path)
    results = [run_walkthrough(rules, walkthrough, seed)] if walkthrough.exists() else []
    results += run_scenarios(rules, scenarios, seed) if scenarios.exists() else []
    if not results:
        raise UserError(
            f"{path}: there is nothing to test. Write scenarios in {scenarios}, or inputs in {walkthrough}."
        )
    for name, fault in results:
        print(printable(f"FAIL  {name}\n      {fault}" if fault else f"ok    {name}"))
    failed = sum(result.fault is not None for result in results)
    print(f"{len(results) - failed} passed, {failed} failed")
    raise typer.Exit(1 if failed else 0)
