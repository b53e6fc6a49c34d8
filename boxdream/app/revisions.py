"""Putting written worlds on disk, whole or not at all, and taking an edit back."""

import hashlib
import shutil
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import ExitStack
from difflib import SequenceMatcher
from pathlib import Path

import typer
from pydantic import ConfigDict

from boxdream.errors import UserError
from boxdream.files import replacing
from boxdream.headers import Versioned, parse_header
from boxdream.worlds import walkthrough_of

VERSION, KEPT = 1, 50
BY_THE_BOT = "# Found by the bot. Without this line, no command replaces this file.\n"


class _Revision(Versioned):
    model_config = ConfigDict(extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")

    files: dict[str, tuple[bytes | None, bytes]]  # by suffix: before, and after


def bots_walkthrough(world: Path) -> Path | None:
    """Where the bot's steps may go without taking the place of an author's."""
    paths = walkthrough_of(world), world.with_suffix(".bot.keys")
    return next((path for path in paths if not path.exists() or BY_THE_BOT.strip().encode() in path.read_bytes()), None)


def as_saved(stored: bytes, edited: str) -> bytes:
    """`edited`, with the byte order mark and the line ends of the file that it came from."""
    old, new = stored.removeprefix(BOM_UTF8).splitlines(keepends=True), edited.encode().splitlines(keepends=True)
    ending = next((line[len(line.rstrip(b"\r\n")) :] for line in old), b"") or b"\n"
    lines = [line.replace(b"\n", ending) for line in new]
    plain = [line.replace(b"\r\n", b"\n").replace(b"\r", b"\n") for line in old]
    for there, here, count in SequenceMatcher(None, plain, new).get_matching_blocks():
        lines[here : here + count] = old[there : there + count]
    return BOM_UTF8 * stored.startswith(BOM_UTF8) + b"".join(lines)


def write_together(files: Mapping[Path, bytes]) -> None:
    """All are written out before any takes its place, and the first takes its place last."""
    with ExitStack() as stack:
        for path, contents in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            (partial := stack.enter_context(replacing(path.resolve()))).write_bytes(contents)
            if path.exists():
                shutil.copymode(path, partial)


def _history(world: Path) -> tuple[Path, list[Path]]:
    digest = hashlib.sha256(bytes(world.resolve())).hexdigest()[:12]
    folder = Path(typer.get_app_dir("boxdream")) / "edits" / f"{world.resolve().stem[:40]}-{digest}"
    return folder, sorted(folder.glob("[0-9]" * 8 + ".json"))


def revise(world: Path, source: bytes, others: Mapping[Path, bytes]) -> None:
    """Write an edit, and remember what it replaced. `others` are named as the world is, but for their suffixes."""
    files, (folder, earlier) = {world: source, **others}, _history(world)
    changes = {
        "" if path == world else path.name.removeprefix(world.stem): (path.read_bytes() if path.exists() else None, new)
        for path, new in files.items()
    }
    entry = folder / f"{int(earlier[-1].stem) + 1 if earlier else 0:08d}.json"
    write_together({**files, entry: _Revision(version=VERSION, files=changes).model_dump_json().encode()})
    for old in earlier[: 1 - KEPT]:
        old.unlink()


def undo(world: Path) -> None:
    if not (earlier := _history(world)[1]):
        raise UserError(f"{world} has no edit to undo.")
    revision = parse_header(
        _Revision, earlier[-1].read_text(encoding="utf-8"), earlier[-1], "record of an edit", VERSION
    )
    paths = {world.with_suffix(suffix) if suffix else world: pair for suffix, pair in revision.files.items()}
    if world.read_bytes() not in paths[world]:
        raise UserError(f"{world} has been changed since that edit. Undoing it would lose those changes too.")
    untouched = {path: old for path, (old, new) in paths.items() if path.exists() and path.read_bytes() == new}
    write_together({path: old for path, old in untouched.items() if old is not None})
    for path in (*(path for path, old in untouched.items() if old is None), earlier[-1]):
        path.unlink()
