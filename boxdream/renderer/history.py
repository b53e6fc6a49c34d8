"""Temporal history: the first frame for ever, the last one fine, and two older ones coarser. Its size is fixed."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")  # a frame, as a model remembers it
PERIODS = {1: 0.4, 2: 1.6}  # level: seconds. The frame that a level shows is one to two periods old.
LEVELS = 1 + len(PERIODS)  # fine, middle and old: each halves both sides
ANCHOR = LEVELS  # the first frame's role; the other roles are the levels


class History(Generic[T]):
    def __init__(self, anchor: T | None = None) -> None:
        self._anchor, self._latest = [] if anchor is None else [anchor], 0.0
        self._shown: dict[int, T] = {}
        self._waiting: dict[int, tuple[float, T]] = {}

    def memories(self, now: float) -> list[T]:
        if not 0 <= now - self._latest < 2 * max(PERIODS.values()):
            self._shown, self._waiting = {}, {}  # a rewind or a load: those frames are not this one's past
        return [*self._anchor, *self._shown.values()]

    def add(self, time: float, at_level: Callable[[int], T]) -> None:
        self._shown[0], self._latest = at_level(0), time
        for level, period in PERIODS.items():
            waiting = self._waiting.get(level)
            if not waiting or time - waiting[0] >= period:
                self._waiting[level] = time, at_level(level)
                self._shown[level] = (waiting or self._waiting[level])[1]
