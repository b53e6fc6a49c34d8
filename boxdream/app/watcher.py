"""Noticing that a world's file has been saved."""

import sys
import threading
from pathlib import Path

import watchfiles


class Watcher:
    """It watches the folder, since many editors save by putting a new file in the old one's place."""

    def __init__(self, path: Path) -> None:
        self.path, self._saved, self._stop = path, threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._thread.start()

    def saved(self) -> bool:
        """Whether it has been saved since this was last asked."""
        if saved := self._saved.is_set():
            self._saved.clear()
        return saved and self.path.exists()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        target = self.path.resolve()
        try:
            for _ in watchfiles.watch(
                target.parent,
                watch_filter=lambda _, changed: Path(changed).name == target.name,
                debounce=300,
                recursive=False,
                stop_event=self._stop,
            ):
                self._saved.set()
        except (OSError, RuntimeError) as error:
            print(f"{self.path}: edits will not reload, since the file cannot be watched: {error}", file=sys.stderr)
