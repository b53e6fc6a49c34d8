"""Where a local language model fits, judged from its config alone, so that it is known before the download."""

from pathlib import Path

import psutil
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from boxdream.agents.author.chat import Tell
from boxdream.errors import UserError
from boxdream.hub import loading
from boxdream.renderer.device import CPU, choose_device, free_memory, model_dtype

GB = 1e9
TOKENS = 11_000  # the longest conversation that is usual: the reference (6,000), a world (2,000) and an answer
HOST_SHARE = 0.8  # of all the computer's memory. Unlike a card, it can page out what other programs hold.
HOST_BYTES = 2  # a weight: one for its 8-bit copy, and as much again for the KV caches and the rest
ADVICE = "Name a smaller model with --model, or a server with --endpoint."


def _numbers(folder: Path) -> tuple[int, int]:
    """How many the weights hold, and an estimate for the keys, the values and one layer's activations."""
    with loading(folder, "a chat model"), torch.device("meta"):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        model = AutoModelForCausalLM.from_config(config, trust_remote_code=False)
    text = config.get_text_config()
    heads = getattr(text, "num_attention_heads", 1)
    head = getattr(text, "head_dim", None) or text.hidden_size // heads
    cached = 2 * text.num_hidden_layers * (getattr(text, "num_key_value_heads", None) or heads) * head
    return model.num_parameters(), TOKENS * (cached + 20 * text.hidden_size)


def place(folder: Path, name: str, tell: Tell) -> torch.device:
    """The device of that `name`. Where `auto` finds a GPU that is too small, it takes the CPU."""
    device, (weights, work) = choose_device(name), _numbers(folder)
    short = ""
    if device.type != "cpu":
        needed, free = (weights + work) * model_dtype(device).itemsize, free_memory(device)
        if needed <= free:
            return device
        short = f"The model needs about {needed / GB:.1f} GB on the GPU, and {free / GB:.1f} GB is free."
        if name != "auto":
            raise UserError(f"{short} {ADVICE} Or give --device cpu.")
    if (needed := weights * HOST_BYTES) > psutil.virtual_memory().total * HOST_SHARE:
        raise UserError(f"It needs {needed / GB:.1f} GB of memory, which is too much for this machine. {ADVICE}")
    if short:
        tell(f"{short} It will run on the CPU.")
    return CPU
