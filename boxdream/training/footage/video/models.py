"""The pretrained models that recovery uses, from the user's words."""

from boxdream.agents.picture.models import Agree, open_eyes
from boxdream.hub import fetch
from boxdream.renderer.device import choose_device
from boxdream.training.footage.video.masks import grab_cut, segment_anything
from boxdream.training.footage.video.recovery import Models


def open_models(
    detector: str, segmenter: str, depth: str, device: str, agree: Agree
) -> tuple[Models, dict[str, object]]:
    """Also their names."""
    eyes = open_eyes(detector, depth, chosen := choose_device(device), agree, quick=True)
    segment = grab_cut if segmenter.lower() == "grabcut" else segment_anything(fetch(segmenter, agree), chosen)
    names = {"detector": detector, "segmenter": segmenter, "depth_model": depth if eyes.depth else "none"}
    models = Models(eyes.detect, segment, eyes.depth, eyes.stuff)
    return models, {role: "/".join(name.split("/")[-2:]) for role, name in names.items()}
