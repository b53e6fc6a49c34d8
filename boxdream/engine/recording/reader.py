"""Reading a recording. Its states play back without the rules being run.

A recording is a list of frames in the order played. A tick adds one, and so does a start, a reload or a jump
(a load or a rewind). So frames always count up, while the tick may go back.
"""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from boxdream.engine.recording.blocks import SIGNATURE, Block, Blocks, Sort
from boxdream.engine.recording.payloads import Key, StoredRules, Tick, unpack_ticks
from boxdream.engine.rules import Rules
from boxdream.engine.state import State
from boxdream.engine.world import World
from boxdream.errors import printable

SUFFIX = ".boxdream"


def is_recording(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE or path.suffix.lower() == SUFFIX


class Recording:
    def __init__(self, blocks: Blocks) -> None:
        self.blocks, self.frames = blocks, 0
        self._rules: list[Block] = []
        self._last_rules: tuple[int, Rules] | None = None
        self._timeline: list[Block] = []
        self._keys: list[int] = []  # indexes into the timeline

    @classmethod
    def open(cls, path: Path) -> Self:
        recording = cls(Blocks(path.open("rb"), str(path)))
        try:
            for block in recording.blocks.scan():
                recording.index(block)
            if not recording.frames:
                raise recording.blocks.damaged("it ends before its first frame")
        except BaseException:
            recording.close()
            raise
        return recording

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.blocks.file.close()

    def index(self, block: Block) -> None:
        if block.sort == Sort.RULES:
            self._rules.append(block)
            return
        is_key = block.sort == Sort.KEY
        if block.frame != self.frames - (not block.frames) or (block.frames > 1 if is_key else not self._keys):
            raise self.blocks.damaged(f"a block is missing before frame {block.frame}")
        if is_key:
            self._keys.append(len(self._timeline))
        self._timeline.append(block)
        self.frames += block.frames

    @contextmanager
    def _trusting(self, frame: int) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, ArithmeticError, TypeError, RecursionError, struct.error) as error:
            raise self.blocks.damaged(f"frame {frame} does not hold a valid state") from error

    def rules(self, key: Key) -> Rules:
        if not self._last_rules or self._last_rules[0] != key.rules:
            with self._trusting(key.state.tick):
                stored = StoredRules.model_validate_json(self.blocks.read(self._rules[key.rules]))
            self._last_rules = key.rules, Rules(printable(stored.name), stored.source, setting=stored.setting)
        return self._last_rules[1]

    def entries(self, start: int = 0) -> Iterator[tuple[int, Key | Tick, State]]:
        """From the last key at or before frame `start`: each entry, its frame, and the state after it.

        The state is changed in place by the next tick.
        """
        first = bisect_right(self._keys, start, key=lambda i: self._timeline[i].frame) - 1
        state = State()
        for block in self._timeline[self._keys[max(first, 0)] :]:
            with self._trusting(block.frame):
                payload = self.blocks.read(block)
                entries: list[Key | Tick] = (
                    [Key.unpack(payload)] if block.sort == Sort.KEY else [*unpack_ticks(payload)]
                )
                if len(entries) != max(block.frames, 1):
                    raise ValueError
            for frame, entry in enumerate(entries, block.frame):
                if isinstance(entry, Key):
                    state = entry.state
                    state.setting = self.rules(entry).setting or state.setting
                else:
                    with self._trusting(frame):
                        state.hear(entry.news)
                yield frame, entry, state

    def states(self, start: int = 0) -> Iterator[State]:
        """One for each frame from `start` on. Each is good until the next is asked for."""
        wanted = start
        for frame, _, state in self.entries(start):
            if frame == wanted:
                wanted += 1
                yield state

    def key_before(self, frame: int) -> Key:
        _, key, _ = next(self.entries(frame))
        assert isinstance(key, Key)
        return key

    def revive(self, world: World, frame: int) -> None:
        """Put `world` in the state of `frame`, under the rules of that time."""
        key = self.key_before(frame)
        log, world.log = world.log, lambda _: None  # these ticks have printed once already
        try:
            world.restart(self.rules(key), key.seed, key.snapshot, key.state)
            for at, entry, _ in self.entries(frame):
                if at > frame:
                    break
                if isinstance(entry, Tick):
                    world.step(entry.keys)
        finally:
            world.log = log
