"""Recordings: one append-only file with a world's source, its seed, the inputs, every reload and the states."""

from boxdream.engine.recording.reader import Recording, is_recording
from boxdream.engine.recording.recorder import Recorder

__all__ = ["Recorder", "Recording", "is_recording"]
