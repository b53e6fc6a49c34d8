import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import BOXDREAM, eventually
from PIL import ImageGrab


@pytest.fixture(scope="session")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


class Desktop:
    """One Boxdream window on a virtual screen, driven by real key events."""

    def __init__(self, display):
        self.display, self.process = display, None
        self.environment = {k: v for k, v in os.environ.items() if k not in ("SDL_VIDEODRIVER", "WAYLAND_DISPLAY")} | {
            "DISPLAY": display
        }

    def open(self, *arguments, command=BOXDREAM):
        self.do("mousemove", 640, 360)
        with Path("window.log").open("w") as log:
            self.process = subprocess.Popen(
                [*command, *map(str, arguments)], stdout=log, stderr=log, env=self.environment
            )
        eventually(lambda: (self.screen().max(axis=2) > 30).mean() > 0.25 or self.process.poll() is not None, 180)
        assert self.process.poll() is None, self.log()

    def do(self, *words):
        words = [part for word in words for part in str(word).split()]
        return subprocess.run(
            ["xdotool", *words], env=self.environment, check=True, capture_output=True, text=True
        ).stdout

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display), int)

    def log(self):
        return Path("window.log").read_text(encoding="utf-8")

    def last(self):
        """The numbers on the last whole line that the world printed after an "@"."""
        lines = eventually(lambda: [line for line in self.log().split("\n")[:-1] if line.split()[:1] == ["@"]])
        return [float(word) for word in lines[-1].split()[1:]]

    def close(self):
        self.do("key ctrl+q")
        assert self.process.wait(30) == 0 and "Traceback" not in self.log()


@pytest.fixture
def desktop(display):
    desktop = Desktop(display)
    yield desktop
    desktop.do("keyup w keyup a keyup s keyup d")
    if desktop.process:
        desktop.process.kill()
        desktop.process.wait()
