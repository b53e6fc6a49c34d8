"""A whole video to a folder of clips. Each piece is finished or dropped before the next is read."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import Progress

from boxdream.errors import UserError
from boxdream.files import replacing
from boxdream.progress import progress
from boxdream.scene import Size
from boxdream.training.clip_format import HEADER, ClipWriter
from boxdream.training.footage.folder import clip_folder
from boxdream.training.footage.video import Doubt
from boxdream.training.footage.video.cuts import split
from boxdream.training.footage.video.reading import Video
from boxdream.training.footage.video.recovery import Models, recover

DROPPED = "dropped.txt"


def make_clips(video: Video, folder: Path, models: Models, caption: str) -> Iterator[tuple[Path, str]]:
    """Yields each piece's folder, and why it was dropped, if it was. A dropped piece's folder holds only the reason."""
    lengths = split((rgb for _, rgb in progress(video.frames(), "Finding cuts")), video.fps)
    if not lengths:
        raise UserError(f"{video.path} has no frames{f' after {video.start:g} s' * bool(video.start)}.")
    frames, done = video.frames(), 0
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading", total=sum(lengths))
        for index, length in enumerate(lengths):
            clip, (times, pictures) = clip_folder(folder, index), zip(*islice(frames, length), strict=True)

            def tell(step: str, share: float, done: int = done, length: int = length) -> None:
                bar.update(task, description=step, completed=done + share * length)

            if not ((clip / HEADER).exists() or (clip / DROPPED).exists()):
                writer = ClipWriter(clip, Size(*pictures[0].shape[1::-1]), "video", caption)
                try:
                    for frame in recover(np.array(times), pictures, models, tell):
                        writer.add(frame)
                    writer.close()
                except Doubt as doubt:
                    clip.mkdir(exist_ok=True)
                    with replacing(clip / DROPPED) as partial:
                        partial.write_text(f"{times[0]:.1f} to {times[-1]:.1f} s: {doubt}.\n", encoding="utf-8")
            done += length
            del pictures
            yield clip, (clip / DROPPED).read_text(encoding="utf-8").strip() if (clip / DROPPED).exists() else ""
