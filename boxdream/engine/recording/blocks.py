"""The container: a signature, a version, then compressed blocks that each carry their own checksums.

A block is written with one call and never changed. So a kill or a full disk can only cut the last one short.
"""

import os
import struct
import zlib
from enum import IntEnum
from typing import IO, NamedTuple

from boxdream.errors import UserError

SIGNATURE, VERSION = b"\x89BOXDREAM\r\n", 1
MAX_BLOCK_BYTES = 512 * 2**20
_VERSION, _HEAD, _CHECK = struct.Struct("<H"), struct.Struct("<BIII"), struct.Struct("<I")
_HEAD_BYTES = _HEAD.size + _CHECK.size


class Sort(IntEnum):
    RULES = 1
    KEY = 2
    TICKS = 3


class Block(NamedTuple):
    sort: Sort
    frame: int  # the first that it holds
    frames: int  # how many it adds to the recording
    offset: int
    length: int


class Blocks:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self.file, self.name, self.cut_short = file, name, False

    def damaged(self, detail: str) -> UserError:
        return UserError(f"{self.name}: the recording is damaged: {detail}.")

    def begin(self) -> None:
        self._write(SIGNATURE + _VERSION.pack(VERSION))

    def append(self, sort: Sort, frame: int, frames: int, payload: bytes) -> Block:
        packed = zlib.compress(payload, 4)
        head = _HEAD.pack(sort, frame, frames, len(packed))
        offset = self._write(head + _CHECK.pack(zlib.crc32(head)) + packed)
        return Block(sort, frame, frames, offset + _HEAD_BYTES, len(packed))

    def _write(self, data: bytes) -> int:
        offset, rest = self.file.seek(0, os.SEEK_END), memoryview(data)
        while rest:  # an unbuffered write may be short just before the disk is full
            rest = rest[self.file.write(rest) :]
        return offset

    def scan(self) -> list[Block]:
        """Every whole block, from the heads alone."""
        size, _ = self.file.seek(0, os.SEEK_END), self.file.seek(0)
        start = self.file.read(len(SIGNATURE) + _VERSION.size)
        if not start.startswith(SIGNATURE) or len(start) < len(SIGNATURE) + _VERSION.size:
            raise UserError(f"{self.name}: this is not a Boxdream recording, or its start is damaged.")
        if (version := _VERSION.unpack(start[len(SIGNATURE) :])[0]) != VERSION:
            raise UserError(
                f"{self.name}: this is a version {version} recording, from a newer Boxdream. Upgrade to open it."
            )
        blocks, offset = [], len(start)
        while len(head := self.file.read(_HEAD_BYTES)) == _HEAD_BYTES:
            sort, frame, frames, length = _HEAD.unpack_from(head)
            if _CHECK.unpack_from(head, _HEAD.size)[0] != zlib.crc32(head[: _HEAD.size]) or sort not in list(Sort):
                raise self.damaged(f"the block at byte {offset} has a bad head")
            if offset + _HEAD_BYTES + length > size:
                break
            blocks.append(Block(Sort(sort), frame, frames, offset + _HEAD_BYTES, length))
            offset = self.file.seek(length, os.SEEK_CUR)
        self.cut_short = offset < size
        return blocks

    def read(self, block: Block) -> bytes:
        self.file.seek(block.offset)
        inflater = zlib.decompressobj()
        try:
            payload = inflater.decompress(self.file.read(block.length), MAX_BLOCK_BYTES)
        except zlib.error as error:
            raise self.damaged(f"the block at byte {block.offset} fails its checksum") from error
        if not inflater.eof:
            raise self.damaged(f"the block at byte {block.offset} is incomplete, or over {MAX_BLOCK_BYTES >> 20} MB")
        return payload
