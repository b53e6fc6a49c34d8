"""Reading users' text files, and writing files so that a failure loses nothing."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boxdream.errors import UserError

MAX_TEXT_BYTES = 4 * 2**20


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file, with any byte order mark dropped and its line ends made "\\n"."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from error
    if len(text) > limit:
        raise UserError(f"{path}: the file is over the limit of {limit // 2**20} MB.")
    return text


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once the block has ended well."""
    partial = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def refuse_to_overwrite(path: Path | None, force: bool, *inputs: Path | None) -> None:
    """Not even `force` lets an output replace one of the command's own `inputs`."""
    if path is None:
        return
    if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise UserError(f"{path} is being read, so it cannot also be the output.")
    if not force and (path.exists() or path.is_symlink()) and not (path.is_dir() and not any(path.iterdir())):
        raise UserError(f"{path} already exists. Choose another name, or give --force to replace it.")


@contextmanager
def replacing_files(folder: Path, ours: str) -> Iterator[Path]:
    """A folder to write to, whose files move into `folder` once the block has ended well.

    Earlier files there whose names match the pattern `ours` go. Any others are the user's, and stay.
    """
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file, and this output is a folder. Choose another name.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", ".", folder if folder.exists() else folder.parent) as partial:
        yield Path(partial)
        folder.mkdir(exist_ok=True)
        for old in folder.iterdir():
            if re.fullmatch(ours, old.name):
                shutil.rmtree(old) if old.is_dir() and not old.is_symlink() else old.unlink()
        for new in Path(partial).iterdir():
            new.replace(folder / new.name)
