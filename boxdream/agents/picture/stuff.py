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


def segment(features: Features, rgb: np.ndarray) -> np.ndarray:
    """A Stuff for each pixel."""
    chances = F.linear(features(rgb), **load_file(LAYER)).softmax(dim=-1).permute(2, 0, 1)
    return F.interpolate(chances[None], rgb.shape[:2], mode="bicubic")[0].argmax(dim=0).numpy().astype(np.uint8)
