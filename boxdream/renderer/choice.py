"""From the user's words to a renderer. Importing this loads neither torch nor numba."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from boxdream.errors import UserError, did_you_mean
from boxdream.scene import Size

if TYPE_CHECKING:
    from boxdream.renderer.base import Renderer

NAMES = ("mini", "boxes")
DEFAULT_SIZE, SMALLEST, LARGEST = Size(320, 176), 16, 2048


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if not match or not all(SMALLEST <= int(side) <= LARGEST for side in match.groups()):
        raise UserError(f'"{text}" is not a size. Write it as 320x176, with sides from {SMALLEST} to {LARGEST}.')
    return Size(int(match[1]), int(match[2]))


@dataclass(frozen=True)
class RendererChoice:
    name: str = "mini"  # or a checkpoint's folder
    size: Size = DEFAULT_SIZE
    device: str = "auto"
    seed: int = 0
    size_is_open: bool = False  # the window may change it to suit the hardware

    def __post_init__(self) -> None:
        if self.name not in NAMES and not Path(self.name).is_dir():
            raise UserError(
                f'There is no renderer "{self.name}".{did_you_mean(self.name, NAMES)} '
                f"Choose {', '.join(NAMES)} or a checkpoint's folder."
            )

    @property
    def folder(self) -> Path | None:
        return None if self.name in NAMES else Path(self.name)

    def open(self) -> "Renderer":
        if self.name == "boxes":
            from boxdream.renderer.boxes import BoxRenderer

            return BoxRenderer(self.size)
        from boxdream.renderer.mini.stream import MiniRenderer

        return MiniRenderer(self.folder, self.size, self.device, self.seed)
