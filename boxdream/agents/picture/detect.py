"""Finding things in a picture, with a pretrained detector of COCO's classes."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from transformers import AutoConfig, AutoImageProcessor, AutoModelForObjectDetection, ResNetConfig

from boxdream.errors import UserError
from boxdream.hub import loading
from boxdream.renderer.device import has_fast_bfloat16

LEAST_SIDE = 400  # pixels
SURE, SAME = 0.8, 0.7  # the least score; the overlap at which two detections are one thing

# DETR's weights name a ResNet from timm, which needs torchvision. transformers has the same network by other names.
_STAGE, _OURS = r"backbone\.conv_encoder\.model\.layer{}\.(\d+)\.", r"backbone.model.encoder.stages.{}.layers.\1."
_PARTS = {
    f"{old}{i + 1}": f"layer.{i}.{new}"
    for i in range(3)
    for old, new in (("conv", "convolution"), ("bn", "normalization"))
}
_PARTS |= {r"downsample\.0": "shortcut.convolution", r"downsample\.1": "shortcut.normalization"}
_RENAMED = {
    r"backbone\.conv_encoder\.model\.conv1": "backbone.model.embedder.embedder.convolution",
    r"backbone\.conv_encoder\.model\.bn1": "backbone.model.embedder.embedder.normalization",
} | {_STAGE.format(i + 1) + old: _OURS.format(i) + new for i in range(4) for old, new in _PARTS.items()}


class Detection(NamedTuple):
    label: str
    score: float
    box: np.ndarray  # left, top, right and bottom, in pixels


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    """Intersection over union."""
    shared = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod()
    return float(shared / max((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared, 1e-9))


def _load(folder: Path) -> tuple[Any, Any]:
    with loading(folder, "an object detector"):
        config, options = AutoConfig.from_pretrained(folder, trust_remote_code=False), dict[str, Any]()
        if config.model_type == "detr" and getattr(config.backbone_config, "backbone", "") == "resnet50":
            config.backbone_config, options["key_mapping"] = ResNetConfig(out_indices=[1, 2, 3, 4]), _RENAMED
        model, report = AutoModelForObjectDetection.from_pretrained(
            folder, config=config, use_safetensors=True, trust_remote_code=False, output_loading_info=True, **options
        )
        if report["missing_keys"]:
            raise UserError(f"{folder} cannot be loaded as an object detector: some of its weights are missing.")
        return model.eval(), AutoImageProcessor.from_pretrained(folder, backend="pil", trust_remote_code=False)


def _hasten(backbone: torch.nn.Module) -> None:
    """DETR's ResNet in bfloat16 halves the time. The rest stays in float32, or its boxes would be pixels out."""
    backbone.bfloat16().register_forward_pre_hook(
        lambda _, given: (given[0].to(torch.bfloat16, memory_format=torch.channels_last), *given[1:])
    )
    backbone.register_forward_hook(lambda _, given, found: [(features.float(), mask) for features, mask in found])


class Detector:
    def __init__(self, folder: Path, device: torch.device | None = None, quick: bool = False) -> None:
        """`quick` is for video. It also enlarges a picture only to LEAST_SIDE, where a model's default is more."""
        (self._model, self._processor), self._device = _load(folder), device or torch.device("cpu")
        self._model.to(self._device)
        self._own_size = quick and "shortest_edge" in dict(self._processor.size)
        if quick and self._model.config.model_type == "detr" and has_fast_bfloat16(self._device):
            _hasten(self._model.base_model.backbone)

    @torch.inference_mode()
    def __call__(self, picture: Image.Image, least: float = SURE) -> list[Detection]:
        """The surest first."""
        sides = {"shortest_edge": max(min(picture.size), LEAST_SIDE), "longest_edge": 1333}
        inputs = self._processor(images=picture, return_tensors="pt", **{"size": sides} if self._own_size else {})
        outputs = self._model(**inputs.to(self._device))
        (found,) = self._processor.post_process_object_detection(outputs, least, [picture.size[::-1]])
        kept: list[Detection] = []
        for i in found["scores"].argsort(descending=True):
            box = found["boxes"][i].cpu().numpy().astype(float).clip(0, picture.size * 2)
            if (box[2:] - box[:2]).min() >= 2 and all(overlap(box, other.box) < SAME for other in kept):
                label = self._model.config.id2label[int(found["labels"][i])]
                kept.append(Detection(label, float(found["scores"][i]), box))
        return kept
