"""A folder of footage. It remembers how it is being made, so that a second run goes on where the first stopped."""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from boxdream.errors import UserError
from boxdream.files import read_text, refuse_to_overwrite, replacing
from boxdream.progress import progress
from boxdream.training.clip_format import HEADER

ABOUT, VERSION = "footage.json", 1
_OURS = r"clip-\d{4,}|overlay\.mp4"


def open_footage(folder: Path, settings: dict[str, object], force: bool) -> None:
    """`force` clears away earlier footage, and leaves the user's other files."""
    about, text = folder / ABOUT, json.dumps({"version": VERSION} | settings, indent=2) + "\n"
    if about.is_file() and not force:
        if read_text(about) == text:
            return
        raise UserError(f"{folder} holds footage made with other settings. Choose another folder, or give --force.")
    refuse_to_overwrite(folder, force)
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.iterdir():
        if re.fullmatch(_OURS, old.name):
            shutil.rmtree(old) if old.is_dir() and not old.is_symlink() else old.unlink()
    with replacing(about) as partial:
        partial.write_text(text, encoding="utf-8")


def clip_folder(folder: Path, index: int) -> Path:
    return folder / f"clip-{index:04d}"


def shoot_clips(folder: Path, count: int, shoot: Callable[[int, Path], None]) -> None:
    for index in progress([i for i in range(count) if not (clip_folder(folder, i) / HEADER).exists()], "Recording"):
        shoot(index, clip_folder(folder, index))
