"""What a request claimed, as its user meets it: the scenarios beside the world, and which parts were not done."""

from pathlib import Path

from boxdream.agents.author.proof import Proven, failing
from boxdream.agents.author.writing.claims import HEADING, as_scenarios
from boxdream.app.revisions import as_saved
from boxdream.engine.rules import Rules
from boxdream.errors import UserError
from boxdream.files import read_text
from boxdream.worlds import scenarios_of

Written = tuple[list[str], dict[Path, bytes]]  # what to say, and the file to write


def as_told(proven: Proven) -> list[str]:
    undone = [f'Not done: "{part}"' for part in proven.undone]
    return undone + [f"Not so when it was played: {claim}." for claim in proven.failed]


def first_scenarios(world: Path, proven: Proven) -> Written:
    path, count = scenarios_of(world), len(proven.held)
    if path.exists() and not (path.is_file() and HEADING.encode() in path.read_bytes()):
        return [f"{path.name} is your own, and was left as it is."], {}
    if not (count or path.exists()):
        return [], {}
    told = [f"Tested by play, and kept in {path.name}:", *(f"  {claim.name}" for claim in proven.held)]
    return told * bool(count), {path: as_scenarios(list(proven.held)).encode()}


def more_scenarios(world: Path, target: Path, source: str, proven: Proven) -> Written:
    """An edit's go after those that are there. Of those, the ones that it breaks are named."""
    path, told = scenarios_of(target), list[str]()
    before = read_text(path) if path.exists() else ""
    try:
        broken = failing(Rules.of(world, proven.source), before) if before else []
        already = failing(Rules.of(world, source), before) if broken else []
    except UserError:  # a file that does not load is for `test` to explain, and is not added to
        return [], {}
    if broken := [name for name in broken if name not in already]:
        told.append(f"With it, these of {path.name} fail: {'; '.join(broken)}.")
    if not (fresh := [claim for claim in proven.held if claim.name not in before]):
        return told, {}
    added = as_saved(path.read_bytes() if before else b"", as_scenarios(fresh, before))
    return [*told, f"{path.name} gains: {'; '.join(claim.name for claim in fresh)}."], {path: added}
