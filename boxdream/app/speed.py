"""`boxdream bench speed`: the real window, playing `keep`'s walkthrough in a process of its own.

Key to screen is counted for every tick, for a key that went down just after the tick before it: the worst case.
"""

import json
import os
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
import psutil

from boxdream.app.launch import show
from boxdream.app.pipeline import Shown
from boxdream.app.playing import Playing
from boxdream.app.window import Window
from boxdream.engine.inputs import read_inputs
from boxdream.engine.recording import Recorder
from boxdream.engine.world import Rules, World
from boxdream.errors import UserError
from boxdream.renderer.choice import RendererChoice, parse_size
from boxdream.worlds import shipped, walkthrough_of

REFERENCE_GFLOPS = 150


def matmul_gflops() -> float:
    import torch

    a, b, best = torch.randn(1024, 1024), torch.randn(1024, 1024), 0.0
    for _ in range(20):
        start = time.perf_counter()
        torch.mm(a, b)
        best = max(best, 2 * 1024**3 / (time.perf_counter() - start) / 1e9)
    return best


class _Meter:
    def __init__(self, window: Window, ticks: int) -> None:
        self._window, self._ticks, self._first_frame = window, ticks, 0.0
        self._polls: deque[tuple[int, float]] = deque()  # each tick not yet on screen, and when its key went down
        self._last_poll, self._latencies, self._shows = 0.0, list[float](), list[float]()
        window.on_tick, window.on_show = self._on_tick, self._on_show

    def _on_tick(self, polled: float) -> None:
        assert isinstance(self._window.mode, Playing)
        self._polls.append((self._window.mode.session.world.state.tick, self._last_poll or polled))
        self._last_poll = polled

    def _on_show(self, shown: Shown) -> None:
        window, renderer, now = self._window, self._window.pipeline.renderer, time.perf_counter()
        if not renderer:
            raise UserError("The renderer failed, so there is nothing to time.")
        if not self._shows:
            self._first_frame = time.time()
            renderer.stopwatch.seconds.clear()
            window.stopwatch.seconds.clear()
        self._shows.append(now)
        while self._polls and self._polls[0][0] <= shown.moment.tick:
            self._latencies.append(now - self._polls.popleft()[1])
        if shown.moment.outcome or shown.moment.tick >= self._ticks:
            window.running = False
            print(json.dumps(self._results(shown, renderer.stopwatch.seconds | window.stopwatch.seconds)), flush=True)

    def _results(self, shown: Shown, seconds: dict[str, float]) -> dict[str, Any]:
        frames, span = len(self._shows) - 1, self._shows[-1] - self._shows[0]
        if not frames:
            return {}
        return {
            "first_frame": self._first_frame,
            "outcome": shown.moment.outcome,
            "frames": frames,
            "fps": frames / span,
            "ticks_per_second": shown.moment.tick / span,
            "frame_gap_p95_ms": float(np.percentile(np.diff(self._shows), 95) * 1000),
            "key_to_screen_p95_ms": float(np.percentile(self._latencies, 95) * 1000),
            "ms_per_frame": {stage: total / frames * 1000 for stage, total in seconds.items()},
        }


def _play(choice: RendererChoice, whole: bool) -> None:
    path = shipped()["keep"]
    inputs, world = read_inputs(walkthrough_of(path)), World(Rules.read(path))
    show(lambda: Playing(world, Recorder.scratch(), None, inputs), choice, lambda w: _Meter(w, len(inputs) * whole))


def _launch(choice: RendererChoice, whole: bool, environment: dict[str, str]) -> tuple[dict[str, Any], float, int]:
    """The child's results, when it was started, and the most memory that it and its worker held."""
    command = [sys.executable, "-P", "-m", __name__, choice.name, str(choice.size), choice.device, str(int(whole))]
    started, peak = time.time(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as child:
        process = psutil.Process(child.pid)
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.25)
        lines = [line for line in child.communicate()[0].splitlines() if line.startswith("{")]
    if child.returncode or not lines:
        raise UserError("The benchmark did not play to its end.")
    return json.loads(lines[-1]), started, peak


def bench_speed(choice: RendererChoice) -> dict[str, object]:
    headless = sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    environment = ({"SDL_VIDEODRIVER": "dummy"} if headless else {}) | dict(os.environ)
    _launch(choice, False, environment)  # the first launch compiles the kernels
    results, started, peak = _launch(choice, True, environment)
    gflops = matmul_gflops()
    return {
        "renderer": choice.name,
        "size": str(choice.size),
        "cores": len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count(),
        "display": environment.get("SDL_VIDEODRIVER", "window"),
        "matmul_fp32_gflops": gflops,
        "first_frame_seconds": results.pop("first_frame") - started,
        "peak_memory_gb": peak / 1e9,
        f"fps_at_{REFERENCE_GFLOPS}_gflops": results["fps"] * REFERENCE_GFLOPS / gflops,
        **results,
    }


if __name__ == "__main__":
    try:
        _play(RendererChoice(sys.argv[1], parse_size(sys.argv[2]), sys.argv[3]), sys.argv[4] == "1")
    except UserError as error:
        sys.exit(str(error))
