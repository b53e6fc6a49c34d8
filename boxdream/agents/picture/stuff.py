"""Semantic segmentation: what stuff each pixel shows. It is DINOv2's features, under one linear layer of our own."""

from enum import IntEnum
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModel

from boxdream.hub import load_for_pictures

BACKBONE, LAYER = "facebook/dinov2-small", Path(__file__).with_suffix(".safetensors")
PATCH, PATCHES = 14, 36  # pixels across a patch, and patches along a picture's longer side
BINS = 16  # of each channel, in a histogram of colours


class Stuff(IntEnum):
    SKY = 0
    GROUND = 1
    WATER = 2
    TREE = 3
    HILL = 4
    BUILDING = 5
    WALL = 6  # these three are a room's
    FLOOR = 7
    CEILING = 8
    THING = 9  # a person, an animal, a vehicle or furniture


LEVEL = Stuff.GROUND, Stuff.WATER, Stuff.FLOOR
MASONRY = Stuff.BUILDING, Stuff.WALL


def is_indoors(stuff: np.ndarray) -> bool:
    shares = np.bincount(stuff.ravel(), minlength=len(Stuff))
    inside = shares[[Stuff.WALL, Stuff.FLOOR, Stuff.CEILING]].sum()
    return bool(inside > 3 * shares[Stuff.SKY] + shares[[Stuff.TREE, Stuff.HILL, Stuff.BUILDING]].sum())


class Features:
    def __init__(self, folder: Path, device: torch.device) -> None:
        (self._model, self._processor), self._device = load_for_pictures(folder, AutoModel, "DINOv2", device), device

    @torch.no_grad()
    def __call__(self, rgb: np.ndarray) -> Tensor:
        """[rows, columns, channels]"""
        rows, columns = (max(round(side * PATCHES / max(rgb.shape[:2])), 2) for side in rgb.shape[:2])
        picture = Image.fromarray(rgb).resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC)
        given = self._processor(images=picture, do_resize=False, do_center_crop=False, return_tensors="pt")
        return (
            self._model(given["pixel_values"].to(self._device)).last_hidden_state[0, 1:].view(rows, columns, -1).cpu()
        )


def _sharpened(chances: Tensor, rgb: np.ndarray) -> Tensor:
    """A patch is coarse. Where it is in doubt, a pixel goes to the stuff whose colour it has."""
    cells = torch.tensor(rgb // (256 // BINS)).long() @ torch.tensor([BINS * BINS, BINS, 1])
    found = chances
    for _ in range(2):
        counts = torch.zeros(len(Stuff), BINS**3).index_add(1, cells.flatten(), found.flatten(1) ** 3)
        counts = counts + F.avg_pool3d(counts.view(-1, BINS, BINS, BINS), 3, 1, 1).flatten(1)
        counts = counts / counts.sum(dim=1, keepdim=True).clamp_min(1e-9)
        found = chances * (counts + 0.02 * counts.amax(dim=0) + 1e-9)[:, cells]
        found = F.avg_pool2d(found / found.sum(dim=0), 3, 1, 1, count_include_pad=False)
    return found


def segment(features: Features, rgb: np.ndarray) -> np.ndarray:
    """A Stuff for each pixel."""
    (small := Image.fromarray(rgb)).thumbnail((PATCH * PATCHES,) * 2)
    chances = F.linear(features(rgb), **load_file(LAYER)).softmax(dim=-1).permute(2, 0, 1)
    chances = _sharpened(F.interpolate(chances[None], small.size[::-1], mode="bilinear")[0], np.asarray(small))
    return F.interpolate(chances[None], rgb.shape[:2], mode="bilinear")[0].argmax(dim=0).numpy().astype(np.uint8)
