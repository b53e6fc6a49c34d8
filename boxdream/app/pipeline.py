"""The renderer's thread. It always takes the newest moments, so a slow renderer drops frames and delays nothing."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from boxdream.app.moment import Moment
from boxdream.app.resolution import Resolution
from boxdream.errors import first_line, printable
from boxdream.renderer.choice import RendererChoice
from boxdream.stopwatch import Stopwatch

if TYPE_CHECKING:
    from boxdream.renderer.base import Picture, Renderer

KEPT_MOMENTS = 8  # a chunk spans at most this many, or twice its frames, however long the last one took
LONGEST_CHUNK = 80  # frames
PATIENCE = 0.05  # seconds to wait for each further frame of a chunk


class View(Enum):
    PICTURE = "picture"
    BOXES = "boxes"
    MAPS = "control maps"
    BOTH = "side by side"


class Shown(NamedTuple):
    moment: Moment
    rgb: np.ndarray
    view: View
    neural: bool
    under_crosshair: int | None  # an entity's id
    due: float


class Pipeline:
    def __init__(self, choice: RendererChoice, opener: Callable[[], "Renderer"] | None = None) -> None:
        self.view, self.failure = View.PICTURE, ""
        self.crash: Exception | None = None  # set if not even boxes can be drawn
        self.renderer: Renderer | None = None
        self.ready = threading.Event()  # a frame has come since the window last looked
        self.stopwatch, self._resolution = Stopwatch(), Resolution() if choice.size_is_open else None
        self._choice, self._open = choice, opener or choice.open
        self._moments: deque[Moment] = deque(maxlen=2 * LONGEST_CHUNK)
        self._frames: deque[Shown] = deque(maxlen=LONGEST_CHUNK)
        self._changed, self._running = threading.Condition(), True
        self._thread = threading.Thread(target=self._run, name="renderer", daemon=True)
        self._thread.start()

    def offer(self, moment: Moment) -> None:
        with self._changed:
            if self._moments and moment.scene.time <= self._moments[-1].scene.time:
                self._moments.clear()
            self._moments.append(moment)
            self._changed.notify()

    def take(self, now: float) -> Shown | None:
        """The newest frame that is due."""
        shown = None
        with self._changed:
            while self._frames and self._frames[0].due <= now:
                shown = self._frames.popleft()
        return shown

    def next_due(self) -> float:
        with self._changed:
            return self._frames[0].due if self._frames else float("inf")

    def close(self) -> bool:
        """Returns whether the thread has ended. It cannot be interrupted in the middle of a chunk."""
        with self._changed:
            self._running = False
            self._changed.notify()
        self._thread.join(1)
        return not self._thread.is_alive()

    def _chunk(self, frames: int) -> list[Moment]:
        """Moments spread evenly over those since the last chunk, ending at the newest."""
        with self._changed:
            self._changed.wait_for(lambda: self._moments or not self._running)
            self._changed.wait_for(lambda: len(self._moments) >= frames or not self._running, PATIENCE * (frames - 1))
            waiting = list(self._moments)[-max(KEPT_MOMENTS, 2 * frames) :]
            self._moments.clear()
        count = min(frames, len(waiting))
        return [waiting[(i + 1) * len(waiting) // count - 1] for i in range(count)]

    def _fail(self, error: Exception) -> None:
        cause = printable(first_line(error)) or type(error).__name__
        self.renderer, self.failure = None, f'The renderer "{self._choice.name}" failed, so these are boxes: {cause}'
        print(self.failure, file=sys.stderr)

    def _run(self) -> None:
        from boxdream.renderer.boxes import BoxRenderer

        boxes, spacing = BoxRenderer(self._choice.size), 0.0
        try:
            self.renderer = self._open()
        except Exception as error:
            self._fail(error)
        while self._running:
            view = self.view
            renderer = (view in (View.PICTURE, View.BOTH) and self.renderer) or boxes
            chunk, began = self._chunk(renderer.frames), time.perf_counter()
            if not chunk:
                continue
            if view != self.view:
                self._put_back(chunk[-1])
                continue
            try:
                pictures = renderer.render([moment.scene for moment in chunk])
                self._deliver(chunk, pictures, view, not isinstance(renderer, BoxRenderer), spacing)
            except Exception as error:
                if renderer is boxes:
                    self.crash = error
                    return
                self._fail(error)
                self._put_back(chunk[-1])
            took = time.perf_counter() - began
            self.stopwatch.seconds["busy"] += took
            if self._resolution and renderer is self.renderer and len(chunk) == renderer.frames:
                self._resolution.note(took, len(chunk))
                renderer.size = self._resolution.size
            spacing += (min(max(took / len(chunk), 1 / 30), 0.5) - spacing) * 0.3

    def _put_back(self, moment: Moment) -> None:
        with self._changed:
            if not self._moments:
                self._moments.append(moment)

    def _deliver(
        self, chunk: list[Moment], pictures: Iterator["Picture"], view: View, neural: bool, spacing: float
    ) -> None:
        """A chunk's frames are ready close together. Spacing them out keeps the motion even."""
        from boxdream.renderer.boxes import draw_boxes, draw_maps

        first = 0.0
        for i, (moment, (rgb, maps)) in enumerate(zip(chunk, pictures, strict=True)):
            if view == View.MAPS:
                rgb = draw_maps(maps)
            elif view == View.BOTH:
                rgb = np.hstack([rgb, draw_boxes(maps)])
            middle = maps.grid.size.height // 2 * maps.grid.size.width + maps.grid.size.width // 2
            box = maps.layers[0, middle] if maps.layers[0, middle] >= 0 else maps.owner[middle]
            under, first = moment.scene.boxes[box].id if box >= 0 else None, first or time.perf_counter()
            with self._changed:
                if i == 0:
                    self._frames.clear()
                self._frames.append(Shown(moment, rgb, view, neural, under, first + i * spacing))
            self.ready.set()
