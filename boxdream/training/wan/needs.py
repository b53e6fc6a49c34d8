"""The least memory that training a ControlNet takes: weights, gradients and AdamW's moments, without activations."""

from boxdream.errors import UserError
from boxdream.renderer.wan.backbone import Shapes
from boxdream.renderer.wan.budget import GB, free_memory
from boxdream.renderer.wan.controlnet import ControlledWan
from boxdream.training.machines import Machines

TRAINED_BYTES = 16  # for each parameter: itself, its gradient and two moments, in float32


def refuse_hopeless(shapes: Shapes, machines: Machines) -> None:
    weight, text = 2 if machines.mixed else 4, sum(p.numel() for p in shapes.text.parameters())
    with shapes.transformer.device:
        parameters = list(ControlledWan(shapes.transformer).parameters())
    state = sum(p.numel() * (TRAINED_BYTES if p.requires_grad else weight) for p in parameters)
    need, (host, card) = (
        max(state / (machines.count if machines.shards else 1), text * weight),
        free_memory(machines.device),
    )
    if need > (free := host if card is None else card):
        raise UserError(
            f"Training needs over {need / GB:.0f} GB on each {machines.device.type} device, and {free / GB:.0f} GB is "
            "free. Share it among more cards with accelerate launch --use_fsdp, or try the recipe small-wan."
        )
