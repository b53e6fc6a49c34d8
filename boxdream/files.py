"""Reading users' text files, and writing files so that a failure loses nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boxdream.errors import UserError

MAX_TEXT_BYTES = 4 * 2**20


def read_text(path: Path) -> str:
    """A UTF-8 file, with any byte order mark dropped and its line ends made "\\n"."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from error
    if len(text) > MAX_TEXT_BYTES:
        raise UserError(f"{path}: the file is over the limit of {MAX_TEXT_BYTES // 2**20} MB.")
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
