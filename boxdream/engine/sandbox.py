"""The host's end of the worker process."""

import json
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from typing import IO, Any, NamedTuple

from boxdream.engine import worker
from boxdream.errors import UserError


class RuleError(UserError):
    """A fault in a world's Lua."""

    def __init__(self, file: str, line: int | None, cause: str, rule: str | None = None) -> None:
        self.file, self.line, self.cause, self.rule = file, line, cause, rule
        where = f" (in {rule})" if rule and rule not in ("the top level", "the map") else ""
        super().__init__(f"{file}{f':{line}' if line else ''}: {cause}{where}")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:  # vector environments send errors between processes
        return RuleError, (self.file, self.line, self.cause, self.rule)


class Answer(NamedTuple):
    text: bytes
    packed: bytes

    def json(self) -> Any:
        return json.loads(self.text.decode(errors="replace"))


def _stop(process: subprocess.Popen[bytes], crumbs: IO[bytes]) -> None:
    process.kill()
    with suppress(OSError), process, crumbs:
        pass


class Sandbox:
    def __init__(self) -> None:
        self._crumbs = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        command = [sys.executable, "-P", worker.__file__]  # -P: never import from a world's folder
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._crumbs)
        self.close = weakref.finalize(self, _stop, self._process, self._crumbs)

    def ask(self, files: dict[str, str], *request: object) -> Answer:
        """`files` gives the name to show for each Lua chunk."""
        try:
            return self._exchange(files, request)
        except KeyboardInterrupt:  # the answer may still come, and would be taken for the next one
            self.close()
            raise

    def _exchange(self, files: dict[str, str], request: tuple[object, ...]) -> Answer:
        to_worker, from_worker = self._process.stdin, self._process.stdout
        assert to_worker is not None and from_worker is not None
        with suppress(BrokenPipeError):
            to_worker.write(json.dumps(request).encode() + b"\n")
            to_worker.flush()
        if len(header := from_worker.read(worker.HEADER.size)) < worker.HEADER.size:
            raise self._last_words(files["world"])
        ok, text, packed = worker.HEADER.unpack(header)
        answer = Answer(from_worker.read(text), from_worker.read(packed))
        if not ok:
            fault = answer.json()
            raise RuleError(files[fault.get("chunk", "world")], fault.get("line"), fault["message"], fault.get("rule"))
        return answer

    def _last_words(self, file: str) -> RuleError:
        code = self._process.wait()
        self._crumbs.seek(0)
        line, _, rule = self._crumbs.readline(300).decode(errors="replace").strip().partition(" ")
        self.close()
        cause = f"the process that runs the rules ended with code {code}."
        if code == worker.TIMED_OUT:
            cause = f"this took over {worker.TIME_LIMIT} s. Look for a loop, a pattern that backtracks, or huge data."
        return RuleError(file, int(line), cause, rule) if line.isdecimal() else RuleError(file, None, cause)
