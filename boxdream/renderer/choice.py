"""From the user's words to a renderer. Importing this loads neither torch nor numba."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Literal

from boxdream.errors import UserError, did_you_mean, needing
from boxdream.renderer.wan.header import HEADER, read_header
from boxdream.scene import Size

if TYPE_CHECKING:
    from boxdream.renderer.base import Renderer

NAMES = ("mini", "doom", "boxes", "wan")
DOOM = Path(__file__).parent / "mini" / "doom"
DEFAULT_SIZE, SMALLEST, LARGEST = Size(320, 176), 16, 2048
WAN_SIZE, WAN_FPS = Size(832, 480), 16
Attention = Literal["sdpa", "xformers"]


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if not match or not all(SMALLEST <= int(side) <= LARGEST for side in match.groups()):
        raise UserError(f'"{text}" is not a size. Write it as 320x176, with sides from {SMALLEST} to {LARGEST}.')
    return Size(int(match[1]), int(match[2]))


def _announce(question: str) -> bool:
    print(question, "Yes.", file=sys.stderr)
    return True


@dataclass(frozen=True)
class WanChoice:
    """What only the Wan renderers ask for."""

    prompt: str | None = None
    model: str | None = None  # a hub id or a folder
    steps: int | None = None
    attention: Attention = "sdpa"
    agree: Callable[[str], bool] = _announce  # is asked before a download
    report: Callable[[str], object] = str  # is told of each step
    kept: Path | None = None  # for finished chunks


@dataclass(frozen=True)
class RendererChoice:
    name: str = "mini"  # or a checkpoint's folder
    size: Size = DEFAULT_SIZE
    device: str = "auto"
    seed: int = 0
    size_is_open: bool = False  # the window may change it to suit the hardware
    wan: WanChoice = WanChoice()

    def __post_init__(self) -> None:
        if self.name not in NAMES and not Path(self.name).is_dir():
            raise UserError(
                f'There is no renderer "{self.name}".{did_you_mean(self.name, NAMES)} '
                f"Choose {', '.join(NAMES)} or a checkpoint's folder."
            )
        if not self.is_wan and (self.wan.prompt or self.wan.model or self.wan.steps or self.wan.attention != "sdpa"):
            raise UserError(f'--prompt, --model, --steps and --attention are for Wan. "{self.name}" takes none.')

    @property
    def folder(self) -> Path | None:
        return DOOM if self.name == "doom" else None if self.name in NAMES else Path(self.name)

    @property
    def is_wan(self) -> bool:
        return self.name == "wan" or bool(self.folder and (self.folder / HEADER).exists())

    @property
    def native(self) -> tuple[Size, int] | None:
        """The size and the frame rate that a Wan model was trained at."""
        if self.is_wan and self.folder:
            header = read_header(self.folder)
            return Size(header.width, header.height), header.fps
        return (WAN_SIZE, WAN_FPS) if self.is_wan else None

    def sized(self, size: str | None) -> "RendererChoice":
        """With no size given, a Wan model takes its own, and any other may follow the hardware."""
        if size:
            return replace(self, size=parse_size(size))
        return replace(self, size=native[0]) if (native := self.native) else replace(self, size_is_open=True)

    def _wan(self) -> ModuleType:
        with needing("wan", "Wan"):
            return import_module(f"boxdream.renderer.wan.{'stream' if self.folder else 'vace'}")

    def prepare(self) -> None:
        """Ask, download or refuse now, in the terminal, rather than behind a window."""
        if self.is_wan:
            self._wan().prepare(self)

    def open(self) -> "Renderer":
        if self.is_wan:
            return self._wan().WanRenderer(self) if self.folder else self._wan().VaceRenderer(self)
        if self.name == "boxes":
            from boxdream.renderer.boxes import BoxRenderer

            return BoxRenderer(self.size)
        from boxdream.renderer.mini.stream import MiniRenderer

        return MiniRenderer(self.folder, self.size, self.device, self.seed)
