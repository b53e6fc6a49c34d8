"""An edit asked for in the window. It runs as a process of its own, on half the cores, so that play goes on.

The process prints one JSON list a line, and reads a line for each question.
"""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

import psutil

from boxdream.agents.author.models import ModelChoice
from boxdream.app import writing
from boxdream.errors import UserError, describe


class Editor:
    def __init__(self, request: str, world: Path, choice: ModelChoice) -> None:
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1)
        self.news: queue.SimpleQueue[list[str]] = queue.SimpleQueue()  # "tell", "ask" or "end", and its texts
        self.send([request, str(world), astuple(choice)])
        threading.Thread(target=self._listen, name="editor", daemon=True).start()

    def send(self, value: object) -> None:
        with suppress(OSError, ValueError):  # it has ended, which the listener reports
            print(json.dumps(value), file=self._process.stdin)

    def close(self) -> None:
        self._process.kill()

    def _listen(self) -> None:
        with suppress(OSError), self._process:
            for line in self._process.stdout or ():
                self.news.put(json.loads(line))
        self.news.put(["end", f"The edit stopped, with code {self._process.returncode}. Nothing was changed.", ""])


class _Piped:
    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # whatever a library prints

    def say(self, *news: str) -> None:
        print(json.dumps(news), file=self._out, flush=True)

    def tell(self, text: str) -> None:
        self.say("tell", text)

    def agree(self, question: str, diff: str = "") -> bool:
        self.say("ask", question, diff)
        return sys.stdin.readline().strip() == "true"


def _main() -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(max((psutil.cpu_count(logical=False) or 1) // 2, 1)))
    talk, (request, world, choice) = _Piped(), json.loads(sys.stdin.readline())
    try:
        written = writing.edit(request, Path(world), ModelChoice(*choice), talk)
        talk.say(
            "end", f"Wrote {written}. Ctrl+Z undoes it." if written else "Nothing was changed.", str(written or "")
        )
    except (UserError, OSError) as error:
        talk.say("end", describe(error), "")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _main()
