"""The process that holds a world's Lua VM. It is run as a script, and imports nothing of Boxdream.

What keeps a world in:
- No Python object enters the VM. Requests cross as Lua values, and answers as bytes.
- The world's text is loaded into an allow-listed environment (lua/stdlib.lua), with an instruction budget.
- The VM has a memory limit, and a watchdog ends the process if one request outlasts the time limit.

Not covered: a memory-safety bug in Lua itself. This process has its user's rights.
"""

import json
import os
import signal
import struct
import sys
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

from lupa.lua55 import LuaRuntime

MEMORY_LIMIT = 256 * 2**20
TIME_LIMIT = 1.5  # seconds for one request; restoring a large state gets more
BULK_TIME_LIMIT = 30  # for placing a map or writing out the whole state
TIMED_OUT = 3  # the exit code
HEADER = struct.Struct("<?II")  # success, then the lengths of the JSON and of the packed motion
_SLICE = 0.05
_AFTER_LOAD, _BULK = [["place"], ["start"], ["introduce"]], {"place", "introduce", "snapshot", "report"}


def _deny(*_: object) -> NoReturn:
    raise AttributeError("Python objects are closed to Lua.")


def _as_bytes(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if isinstance(value, list):
        return [_as_bytes(item) for item in value]
    if isinstance(value, dict):
        return {_as_bytes(key): _as_bytes(item) for key, item in value.items() if item is not None}
    return False if value is None or (isinstance(value, int) and not -(2**63) <= value < 2**63) else value


class Machine:
    def __init__(self, sources: dict[bytes, bytes]) -> None:
        self._lua = LuaRuntime(
            encoding=None, register_eval=False, register_builtins=False, attribute_filter=_deny, max_memory=0
        )
        self._call = self._lua.execute(sources[b"boot"], self._lua.table_from(sources))
        # Arguments wait inside the VM, since passing them in while it is over its limit would abort the process.
        self._stage, self._run, self._read = self._lua.execute(
            b"""local call, waiting, text, packed = ...
            return function(...) waiting = table.pack(...) end,
              function() text, packed = call(table.unpack(waiting, 1, waiting.n)) end,
              function() return text, packed end""",
            self._call,
        )

    def ask(self, request: list[Any]) -> tuple[bool, bytes, bytes]:
        values = _as_bytes(request)
        self._stage(*(self._lua.table_from(v, recursive=True) if isinstance(v, list | dict) else v for v in values))
        self._lua.set_max_memory(MEMORY_LIMIT)
        self._run()
        self._lua.set_max_memory(0)
        text, packed = self._read()
        return (True, text, packed or b"") if text else (False, self._call(b"fault")[0], b"")


class Watchdog(threading.Thread):
    """It counts short sleeps rather than reading a clock, so time spent suspended is not held against a rule."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.left: float | None = None

    def run(self) -> None:
        while True:
            time.sleep(_SLICE)
            if (left := self.left) is not None:
                if left < 0:
                    os._exit(TIMED_OUT)
                self.left = left - _SLICE


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the host decides what Ctrl-C means
    sources = {path.stem.encode(): path.read_bytes() for path in (Path(__file__).parent / "lua").glob("*.lua")}
    watchdog, machine = Watchdog(), Machine(sources)
    watchdog.start()
    for line in sys.stdin.buffer:
        request = json.loads(line)
        asked = Machine(sources) if request[0] == "load" else machine
        for part in [request, *_AFTER_LOAD] if request[0] == "load" else [request]:
            watchdog.left = BULK_TIME_LIMIT if part[0] in _BULK else TIME_LIMIT * (1 + len(line) / 2**19)
            ok, text, packed = asked.ask(part)
            if not ok:
                break
        machine = asked if ok else machine
        watchdog.left = None
        sys.stdout.buffer.write(HEADER.pack(ok, len(text), len(packed)) + text + packed)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
