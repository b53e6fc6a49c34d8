"""Writing frames as an MP4, a GIF or a folder of PNGs. Nothing takes the output's name until it is whole."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from PIL import Image

from boxdream.errors import UserError
from boxdream.files import replacing, replacing_files
from boxdream.scene import Size

VIDEOS = (".mp4", ".gif")
_OTHER_MEDIA = (".png", ".jpg", ".jpeg", ".webp", ".webm", ".mov", ".mkv", ".avi")


def is_video(path: Path) -> bool:
    """Otherwise it is a folder."""
    if path.suffix.lower() in _OTHER_MEDIA and not path.is_dir():
        raise UserError(f"{path}: the output is an .mp4, a .gif, or a folder for PNG frames.")
    return path.suffix.lower() in VIDEOS


def _paletted(rgb: np.ndarray) -> av.VideoFrame:
    picture = Image.fromarray(rgb).quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    colors, palette = np.reshape(picture.getpalette() or [], (-1, 3)), np.zeros((256, 4), np.uint8)
    palette[: len(colors), 0], palette[: len(colors), 1:] = 255, colors
    return av.VideoFrame.from_ndarray((np.asarray(picture), palette), format="pal8")  # type: ignore[arg-type]


def write_frames(path: Path, frames: Iterable[np.ndarray], size: Size, fps: int) -> None:
    if not is_video(path):
        with replacing_files(path, r"\d{6,}\.png") as folder:
            for number, rgb in enumerate(frames):
                Image.fromarray(rgb).save(folder / f"{number:06d}.png", compress_level=3)
        return
    gif = path.suffix.lower() == ".gif"
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        replacing(path) as partial,
        partial.open("wb") as file,
        av.open(file, "w", "gif" if gif else "mp4") as container,
    ):
        stream = container.add_stream("gif", fps) if gif else container.add_stream("libx264", fps, {"crf": "17"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = size
        stream.pix_fmt = "pal8" if gif else "yuv444p" if size.width % 2 or size.height % 2 else "yuv420p"
        for number, rgb in enumerate(frames):
            frame = _paletted(rgb) if gif else av.VideoFrame.from_ndarray(rgb, format="rgb24")
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
