"""Whether the bot wins each world, and what that costs."""

import time
from collections.abc import Sequence

import psutil

from boxdream.agents.bot import find_walkthrough
from boxdream.engine.inputs import RATE
from boxdream.engine.rules import Rules
from boxdream.worlds import FOLDER, find_world, shipped


def _processor_seconds() -> float:
    """With those of the sandboxes that have ended."""
    times = psutil.Process().cpu_times()
    return float(time.process_time() + times.children_user + times.children_system)


def bench_bot(names: Sequence[str], seed: int) -> dict[str, dict[str, object]]:
    """With no names, every shipped world and the starter. The time includes playing the win again from the start."""
    paths = {name: find_world(name) for name in names} or shipped() | {"starter": FOLDER / "starter" / "world.lua"}
    rows: dict[str, dict[str, object]] = {}
    for name, path in paths.items():
        began, found = _processor_seconds(), find_walkthrough(Rules.read(path), seed)
        rows[name] = {
            "won": found.walkthrough is not None,
            "game_seconds": found.ticks / RATE,
            "processor_seconds": _processor_seconds() - began,
            "account": found.account,
        }
    return rows
