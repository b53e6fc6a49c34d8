"""A progress bar that keeps off standard output."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")


def progress(items: Iterable[T], what: str = "Scoring", total: int | None = None) -> Iterable[T]:
    return track(items, what, total, console=Console(stderr=True), transient=True)
