"""What a local model has read. Its reading of the fixed instructions is kept on disk between runs."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor
from transformers.cache_utils import Cache, DynamicLayer

from boxdream.files import replacing

VERSION = "1"
AT_ONCE, ROOM = 256, 512  # tokens


class _Layer(DynamicLayer):
    """With room to grow into. Its parent copies the whole of itself for each token."""

    _room: Tensor | None = None  # keys and values, 1, heads, tokens, width

    def update(self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        start = self.get_seq_length()
        end = start + key_states.shape[2]
        if self._room is None or end > self._room.shape[3]:
            old, self._room = (
                self._room,
                key_states.new_empty(2, *key_states.shape[:2], end + ROOM, key_states.shape[3]),
            )
            if old is not None:
                self._room[..., :start, :] = old[..., :start, :]
        self._room[0, ..., start:end, :], self._room[1, ..., start:end, :] = key_states, value_states
        self.keys, self.values = self._room[..., :end, :]
        self.device, self.is_initialized = key_states.device, True
        return self.keys, self.values


def in_common(first: list[int], second: list[int]) -> int:
    """How many tokens they begin with."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (one, other) in pairs if one != other), min(len(first), len(second)))


class Reading:
    """One line of tokens. What a new line shares with the last is not read again."""

    def __init__(self, model: Any, device: torch.device, dtype: torch.dtype) -> None:
        self._model, self._device, self._dtype = model, device, dtype
        self._cache, self.read = Cache(layer_class_to_replicate=_Layer), list[int]()

    def logits(self, tokens: list[int]) -> Tensor:
        """For the token after these."""
        kept = min(in_common(self.read, tokens), len(tokens) - 1)
        self._cache.crop(kept - len(self.read))
        for start in range(kept, len(tokens), AT_ONCE):
            fresh = torch.tensor([tokens[start : start + AT_ONCE]], device=self._device)
            logits = self._model(fresh, cache=self._cache, use_cache=True, logits_to_keep=1).logits
        self.read = list(tokens)
        return logits[0, -1].float().cpu()

    def save(self, path: Path) -> None:
        layers: Any = self._cache.layers
        halves = {str(i): torch.stack([own.keys, own.values]).cpu().half() for i, own in enumerate(layers)}
        with replacing(path) as partial:
            save_file(halves | {"tokens": torch.tensor(self.read)}, partial, {"version": VERSION})

    def load(self, path: Path) -> None:
        """A file that is missing, damaged or of another version leaves this as it was."""
        cache = Cache(layer_class_to_replicate=_Layer)
        with suppress(OSError, SafetensorError), safe_open(path, "pt") as file:
            if (file.metadata() or {}).get("version") == VERSION:
                for i in range(len(file.keys()) - 1):
                    keys, values = file.get_tensor(str(i)).to(self._device, self._dtype)
                    cache.update(keys, values, i)
                self._cache, self.read = cache, file.get_tensor("tokens").tolist()
