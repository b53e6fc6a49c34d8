"""`boxdream bench create`: run `create` and `edit` as a user does, a fresh process each, and score what they write."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from boxdream.bench.cases import BASES, Case, Verdict
from boxdream.engine.rules import Rules
from boxdream.engine.scenarios import run_walkthrough
from boxdream.errors import UserError, printable
from boxdream.worlds import walkthrough_of

OWN = Path(__file__).parents[2]
FIRST_USES = {"Collect two coins.": None, "Make the monster slower.": BASES["starter"]}
Results = dict[str, Any]


class _Score(NamedTuple):
    case: Case
    verdict: Verdict
    loads: bool = False
    won: bool = False
    seconds: float | None = None


def _write(checkout: Path, options: Sequence[str], request: str, base: Path | None, world: Path, first: bool) -> float:
    """Returns the seconds that it took. If it fails, there is no `world`. A `first` use may ask, and is heard."""
    world.parent.mkdir(parents=True, exist_ok=True)
    for stale in world.parent.glob(f"{world.stem}.*"):
        stale.unlink()
    words = ["create", *options, "--out", str(world), "--", request]
    if base:
        theirs = checkout / base.relative_to(OWN)  # a shipped world is each checkout's own, as its players have it
        base, words = theirs if theirs.is_file() else base, ["edit", *options, "--yes", "--", str(world), request]
        for original in filter(Path.exists, (base, walkthrough_of(base))):
            shutil.copyfile(original, world.with_suffix(original.suffix))
    path = os.pathsep.join(filter(None, [str(checkout), os.environ.get("PYTHONPATH")]))
    streams: Any = {"stdout": 2} if first else {"stdin": subprocess.DEVNULL, "capture_output": True}
    command, began = [sys.executable, "-P", "-m", "boxdream", *words], time.monotonic()
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=False, **streams)
    seconds = time.monotonic() - began
    if done.returncode and done.stderr:
        print(printable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2]), file=sys.stderr)
    if base and world.read_bytes() == base.read_bytes():
        world.unlink()
    return seconds


def _score(case: Case, folder: Path, seconds: float | None = None) -> _Score:
    world = folder / f"{case.name}.lua"
    try:
        verdict = case.judge(rules := Rules.read(world))
    except (UserError, FileNotFoundError) as error:
        cause = str(error) if world.exists() else "not written"
        score = _Score(case, Verdict(cause, dict.fromkeys(case.looks, "nothing"), "nothing" if case.grounds else None))
    else:
        walkthroughs = filter(Path.exists, (walkthrough_of(world), world.with_suffix(".bot.keys")))
        score = _Score(case, verdict, True, any(not run_walkthrough(rules, keys, 0).fault for keys in walkthroughs))
    fault, misfits, ground = score.verdict
    notes = [f"{seconds:.0f} s"] if seconds else []
    notes += ["won" if score.won else "not won", fault or "as asked", *([f"{ground} underfoot"] if ground else [])]
    notes += [f"the {thing} is drawn as {look}" for thing, look in misfits.items()]
    print(printable(f"{world}: {case.request}\n  {'; '.join(notes)}"), file=sys.stderr)
    return score._replace(seconds=seconds)


def _totals(scores: list[_Score]) -> Results:
    def tally(name: str, passes: Iterable[bool]) -> dict[str, int]:
        return {name: sum(passes := list(passes)), "of": len(passes)}

    games, edits = [s for s in scores if not s.case.base], [s for s in scores if s.case.base]
    groups = {
        "easy": [s for s in games if not s.case.hard],
        "hard": [s for s in games if s.case.hard],
        "not_in_English": [s for s in games if s.case.language != "en"],
        "edits": edits,
    }
    totals: Results = {name: tally("as_asked", (not s.verdict.fault for s in group)) for name, group in groups.items()}
    totals["looks"] = tally("fitting", (thing not in s.verdict.misfits for s in scores for thing in s.case.looks))
    totals["places"] = tally("fitting", (not s.verdict.wrong_ground for s in scores if s.case.grounds))
    totals["worlds"] = {"written": sum(s.loads for s in scores), **tally("won", (s.won for s in scores))}
    times = {task: [s.seconds for s in group if s.seconds] for task, group in (("create", games), ("edit", edits))}
    medians = {task: median(seconds) for task, seconds in times.items() if seconds}
    return totals | ({"median_seconds": medians} if medians else {})


def score_kept(chosen: list[Case], folder: Path) -> Results:
    if not any((folder / f"{case.name}.lua").is_file() for case in chosen):
        raise UserError(f"{folder} holds no worlds that bench create kept, such as {chosen[0].name}.lua.")
    return _totals([_score(case, folder) for case in chosen])


def bench_create(chosen: list[Case], options: Sequence[str], out: Path | None, against: Path | None) -> Results:
    """`options` are for both commands. Two checkouts take turns, so that a machine whose speed drifts slows both."""
    if against and not (against / "boxdream" / "app").is_dir():
        raise UserError(f"{against} is not a checkout of Boxdream.")
    checkouts = {"": OWN} | ({"against": against.resolve()} if against else {})
    scores = {name: list[_Score]() for name in checkouts}
    with TemporaryDirectory() as scratch:
        for name, checkout in checkouts.items():
            trials = Path(scratch, "first", name)
            for i, (request, base) in enumerate(FIRST_USES.items()):
                if not base or any(case.base for case in chosen):
                    _write(checkout, options, request, base, trials / f"{i}.lua", first=True)
            if not any(trials.glob("*.lua")):
                raise UserError(f"Not even the simplest world could be written in {checkout}, so nothing was timed.")
        for case in chosen:
            for name, checkout in checkouts.items():
                folder = (out or Path(scratch)) / name
                seconds = _write(checkout, options, case.request, case.base, folder / f"{case.name}.lua", first=False)
                scores[name].append(_score(case, folder, seconds))
    results = _totals(scores[""])
    if against:
        results["against"] = theirs = _totals(scores["against"])
        results["time_ratio"] = {
            task: s / theirs["median_seconds"][task] for task, s in results["median_seconds"].items()
        }
    return results
