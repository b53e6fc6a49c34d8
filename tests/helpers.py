import subprocess
import sys
import time
from pathlib import Path

import pytest

from boxdream.engine.inputs import parse_inputs

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
SHARED = ROOT.parent / "shared"
BOXDREAM = [sys.executable, "-m", "boxdream"]
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared samples are not beside the checkout")

# One line, so that a test's own Lua starts on line 2.
HERO = 'kind "hero" { look = "person", player = true, solid = true, hp = 5 } kind "wall" { solid = true }\n'


def play(stepper, steps):
    for keys in parse_inputs(steps.replace(";", "\n")):
        stepper.step(keys)
    return stepper


def entity(world, kind):
    return next(e for e in world.report()["entities"] if e["kind"] == kind)


def game(world):
    return world.report()["game"]


def cli(*arguments, **options):
    return subprocess.run([*BOXDREAM, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def succeeds(*arguments, **options):
    done = cli(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fails(*arguments, **options):
    done = cli(*arguments, **options)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
