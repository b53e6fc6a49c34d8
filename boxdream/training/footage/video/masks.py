"""Which pixels of a detection are the thing: by OpenCV's GrabCut, or by a model of the Segment Anything kind."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from transformers import AutoModelForMaskGeneration

from boxdream.hub import load_for_pictures
from boxdream.renderer.device import mixed_precision

Segmenter = Callable[[np.ndarray, np.ndarray], np.ndarray]  # a picture and boxes [n, 4], to masks [n, rows, columns]
CROP = 72  # pixels on the longer side of what GrabCut is given


def grab_cut(rgb: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    masks = np.zeros((len(boxes), *rgb.shape[:2]), bool)
    for mask, box in zip(masks, boxes, strict=True):
        margin = np.tile((box[2:] - box[:2]) * 0.25 + 2, 2) * (-1, -1, 1, 1)
        left, top, right, bottom = np.rint(box + margin).clip(0, rgb.shape[1::-1] * 2).astype(int)
        scale = min(CROP / max(right - left, bottom - top), 1)
        crop = cv2.resize(rgb[top:bottom, left:right], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        centre, half = ((box[:2] + box[2:]) / 2 - (left, top)) * scale, (box[2:] - box[:2]) / 2 * scale + 0.5
        ys, xs = np.ogrid[: crop.shape[0], : crop.shape[1]]
        across, down = np.abs(xs + 0.5 - centre[0]) / half[0], np.abs(ys + 0.5 - centre[1]) / half[1]
        sorts = [np.maximum(across, down) > 1, np.hypot(across / 0.2, down / 0.4) < 1]
        labels = np.select(sorts, [cv2.GC_BGD, cv2.GC_FGD], cv2.GC_PR_FGD).astype(np.uint8)
        if min(sorts[0].sum(), (~sorts[0]).sum()) >= 10:  # it needs some of each to learn their colours from
            cv2.setRNGSeed(0)
            cv2.grabCut(crop, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
        mask[top:bottom, left:right] = cv2.resize((labels & 1) * 255, (right - left, bottom - top)) > 127
    return masks


def segment_anything(folder: Path, device: torch.device) -> Segmenter:
    model, processor = load_for_pictures(folder, AutoModelForMaskGeneration, "a segmenter", device)

    @torch.inference_mode()
    def segment(rgb: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        inputs = processor(images=rgb, return_tensors="pt")
        sizes = inputs["original_sizes"], inputs["reshaped_input_sizes"]
        scaled = torch.tensor(boxes, dtype=torch.float32) * (sizes[1] / sizes[0])[0].flip(0).repeat(2)
        with mixed_precision(device):
            found = model(
                inputs["pixel_values"].to(device), input_boxes=scaled[None].to(device), multimask_output=False
            )
        return processor.post_process_masks(found.pred_masks.float().cpu(), *sizes)[0][:, 0].numpy()

    return segment
