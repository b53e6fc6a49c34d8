"""Writing a recording as play goes on."""

from pathlib import Path, PurePath
from tempfile import SpooledTemporaryFile
from typing import IO

from boxdream.engine.inputs import RATE, Input
from boxdream.engine.recording.blocks import Blocks, Sort
from boxdream.engine.recording.payloads import Key, Reason, StoredRules, Tick
from boxdream.engine.recording.reader import Recording
from boxdream.engine.world import World
from boxdream.scene import Setting

FLUSH_TICKS = RATE // 2  # the most that a kill can lose
KEY_TICKS = 5 * RATE  # the most that a seek has to play through
IN_MEMORY = 64 * 2**20


class Recorder:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._recording = Recording(Blocks(file, name))
        self._recording.blocks.begin()
        self._rules: dict[tuple[str, Setting], int] = {}
        self._pending: list[bytes] = []
        self._since_key = 0

    @classmethod
    def to_file(cls, path: Path, force: bool = False) -> "Recorder":
        return cls(path.open("w+b" if force else "x+b", buffering=0), str(path))

    @classmethod
    def scratch(cls) -> "Recorder":
        """One that only serves rewinding, and goes when it is closed."""
        return cls(SpooledTemporaryFile(IN_MEMORY), "this run's history")

    @property
    def frames(self) -> int:
        return self._recording.frames + len(self._pending)

    def recording(self) -> Recording:
        """All that has been recorded so far, to read."""
        self.flush()
        return self._recording

    def key(self, world: World, reason: Reason) -> None:
        self.flush()
        source, setting = rules = world.rules.source, world.state.setting
        if rules not in self._rules:
            # Only the file's name: the folders above it are nobody else's business.
            name = PurePath(world.rules.name).name.encode(errors="replace").decode()
            stored = StoredRules(name=name, source=source, setting=setting)
            self._append(Sort.RULES, 0, stored.model_dump_json().encode())
            self._rules[rules] = len(self._rules)
        key = Key(
            reason=reason, rules=self._rules[rules], seed=world.seed, state=world.state, snapshot=world.snapshot()
        )
        self._append(Sort.KEY, reason != "mark", key.pack())
        self._since_key = 0

    def tick(self, world: World, keys: Input) -> None:
        """Call after the world has stepped with `keys`."""
        self._pending.append(Tick(keys, world.news).pack())
        self._since_key += 1
        if self._since_key >= KEY_TICKS:
            self.key(world, "mark")
        elif len(self._pending) >= FLUSH_TICKS or world.state.outcome:
            self.flush()

    def flush(self) -> None:
        if pending := self._pending:
            self._pending = []
            self._append(Sort.TICKS, len(pending), b"".join(pending))

    def close(self) -> None:
        with self._recording:
            self.flush()

    def _append(self, sort: Sort, frames: int, payload: bytes) -> None:
        first = self._recording.frames - (sort == Sort.KEY and not frames)
        self._recording.index(self._recording.blocks.append(sort, first, frames, payload))
