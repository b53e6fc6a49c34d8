"""The pretrained models that recovery uses, from the user's words."""

from collections.abc import Callable

from boxdream.agents.picture.detect import Detector
from boxdream.errors import UserError
from boxdream.hub import fetch
from boxdream.renderer.device import choose_device
from boxdream.training.footage.video.depth import depth_model
from boxdream.training.footage.video.masks import grab_cut, segment_anything
from boxdream.training.footage.video.recovery import Models

DEFAULT_DEPTH = "depth-anything/Depth-Anything-V2-Small-hf"


def open_models(
    detector: str,
    segmenter: str,
    depth: str | None,
    device: str,
    agree: Callable[[str], bool],
    tell: Callable[[str], None],
) -> tuple[Models, dict[str, object]]:
    """Also their names. A depth model that was asked for must load, but the default need not."""
    chosen, folder = choose_device(device), None
    try:
        folder = None if (depth or "").lower() == "none" else fetch(depth or DEFAULT_DEPTH, agree)
    except UserError as error:
        if depth:
            raise
        tell(f"{error}\nSo depth comes from the ground plane and known sizes. --depth-model names another model.")
    models = Models(
        Detector(fetch(detector, agree), chosen, quick=True),
        grab_cut if segmenter.lower() == "grabcut" else segment_anything(fetch(segmenter, agree), chosen),
        depth_model(folder, chosen) if folder else None,
    )
    names = {
        "detector": detector,
        "segmenter": segmenter,
        "depth_model": (depth or DEFAULT_DEPTH) if folder else "none",
    }
    return models, {role: "/".join(name.split("/")[-2:]) for role, name in names.items()}
