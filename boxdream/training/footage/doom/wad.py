"""Doom's WAD files: a list of named lumps."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

_HEAD, _ENTRY = struct.Struct("<4sii"), struct.Struct("<ii8s")


def read_wad(path: Path) -> dict[str, bytes]:
    data = path.read_bytes()
    _, count, at = _HEAD.unpack_from(data)
    entries = _ENTRY.iter_unpack(data[at : at + count * _ENTRY.size])
    return {name.rstrip(b"\0").decode(): data[start : start + size] for start, size, name in entries}


def write_wad(path: Path, lumps: dict[str, str]) -> None:
    body, directory = b"", b""
    for name, text in lumps.items():
        directory += _ENTRY.pack(_HEAD.size + len(body), len(text), name.encode())
        body += text.encode("ascii")
    path.write_bytes(_HEAD.pack(b"PWAD", len(lumps), _HEAD.size + len(body)) + body + directory)


def _posts(sprite: bytes, at: int) -> Iterator[range]:
    while sprite[at] != 255:
        yield range(sprite[at], sprite[at] + sprite[at + 1])
        at += sprite[at + 1] + 4


def opaque_pixels(sprite: bytes) -> np.ndarray:
    """[n, 2]: how far each pixel's middle is to the right of the thing's origin, and above it."""
    width, _, left, top = struct.unpack_from("<hhhh", sprite)
    columns = enumerate(struct.unpack_from(f"<{width}i", sprite, 8))
    return np.array([(x + 0.5 - left, top - y - 0.5) for x, at in columns for post in _posts(sprite, at) for y in post])
