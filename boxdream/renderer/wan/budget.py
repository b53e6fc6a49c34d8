"""Whether a Wan model fits this machine, and where its parts go. The working sizes are estimates, not measurements."""

from enum import Enum
from typing import NamedTuple

import psutil
import torch

from boxdream.errors import UserError

GB = 1e9
LARGE = 200e6  # parameters: past this, a CPU takes hours for a second of video
ADVICE = "Record here with --record, and render on a machine with a larger GPU; or use --renderer mini."


class Needs(NamedTuple):
    """In bytes, but for the first."""

    parameters: int
    text: float
    transformer: float
    autoencoder: float
    work: float  # activations, at their peak


class Placement(Enum):
    WHOLE = "all on the device"
    TEXT_APART = "the text encoder on the CPU"
    BLOCKS_APART = "the text encoder on the CPU, and the transformer brought over a layer at a time"


def free_memory(device: torch.device) -> tuple[float, float | None]:
    """The computer's, and the card's if it has its own."""
    return psutil.virtual_memory().available, torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else None


def place(needs: Needs, device: torch.device, chosen: bool) -> Placement:
    """`chosen` says that the user named the device."""
    host, card = free_memory(device)
    least = needs.autoencoder + needs.work
    placement, on_host = Placement.WHOLE, max(needs.text, needs.transformer)  # each passes through on its way
    if card is None:
        on_host = least + needs.transformer + needs.text
    elif card < least:
        raise UserError(
            f"It needs about {least / GB:.1f} GB on the card even when offloaded, and {card / GB:.1f} GB is free. "
            f"Try a smaller --size. {ADVICE}"
        )
    elif card < least + needs.transformer + needs.text:
        placement = Placement.TEXT_APART if card >= least + needs.transformer else Placement.BLOCKS_APART
        on_host = needs.text + needs.transformer
    if host < on_host:
        raise UserError(f"It needs about {on_host / GB:.1f} GB of memory, and {host / GB:.1f} GB is free. {ADVICE}")
    if device.type == "cpu" and needs.parameters > LARGE and not chosen:
        raise UserError(
            f"It has {needs.parameters / 1e9:.1f} billion parameters, and no GPU was found: expect hours for each "
            f"second of video. {ADVICE} To go on all the same, give --device cpu."
        )
    return placement
