"""A language model for a CPU: its linear layers in 8 bits, made once and then run by ONNX Runtime.

A CPU spends a token's time on reading the weights, and these are half the size. Every other part stays the model's own
code, so any architecture that transformers has will run.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AttentionInterface, AttentionMaskInterface

from boxdream.agents.author.chat import Tell
from boxdream.files import replacing

BITS, BLOCK = 8, 128  # weights to a scale
_IN_INT8 = 4  # ONNX Runtime's name for that accuracy


def _write(layer: nn.Linear, path: Path) -> None:
    logging.basicConfig(level=logging.WARNING)  # or the quantiser's import would set it to tell everything
    import onnx
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    x, y = (onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in "xy")
    weight = onnx.numpy_helper.from_array(layer.weight.detach().T.contiguous().float().numpy(), "w")
    graph = onnx.helper.make_graph([onnx.helper.make_node("MatMul", ["x", "w"], ["y"])], "linear", [x], [y], [weight])
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 21)], ir_version=10)
    quantiser = MatMulNBitsQuantizer(model, BITS, BLOCK, is_symmetric=True, accuracy_level=_IN_INT8)
    quantiser.process()
    with (
        replacing(path) as partial,
        replacing(path.with_suffix(".data")) as weights,
    ):  # apart, they load in half the room
        onnx.save(
            quantiser.model.model, weights.with_suffix(".onnx"), save_as_external_data=True, location=weights.name
        )
        weights.with_suffix(".onnx").replace(partial)


@cache
def _options() -> Any:
    """Hundreds of layers share one pool of threads."""
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_global_thread_pool_sizes(torch.get_num_threads(), 1)
    options = onnxruntime.SessionOptions()
    options.use_per_session_threads, options.enable_cpu_mem_arena, options.log_severity_level = False, False, 3
    return options


class _Quantised(nn.Module):
    def __init__(self, layer: nn.Linear, path: Path) -> None:
        super().__init__()
        self._session, self.bias = onnxruntime.InferenceSession(path, _options(), ["CPUExecutionProvider"]), layer.bias

    def forward(self, x: Tensor) -> Tensor:
        y = torch.from_numpy(self._session.run(None, {"x": x.contiguous().numpy()})[0])
        return y if self.bias is None else y + self.bias


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """The heads that share a key go in as one, so that a long KV cache is read once and never copied."""
    (heads, length), shared = query.shape[1:3], key.shape[1]
    if mask is None:
        mask = torch.ones(1, 1, length, key.shape[2], dtype=torch.bool).tril(key.shape[2] - length)
    grouped = query.reshape(1, shared, -1, query.shape[3])  # 1, shared, heads / shared * length, width
    seen = F.scaled_dot_product_attention(grouped, key, value, mask.repeat(1, 1, heads // shared, 1), scale=scaling)
    return seen.reshape(1, heads, length, -1).transpose(1, 2).contiguous(), None


def quantise(model: Any, folder: Path, tell: Tell) -> None:
    """The layers are kept in `folder`. The rest of the model goes to float32, but for its large table of tokens."""
    layers = {name: layer for name, layer in model.named_modules() if type(layer) is nn.Linear}
    if missing := [name for name in layers if not (folder / f"{name}.onnx").exists()]:
        size = sum(layers[name].weight.numel() for name in missing) * BITS / 8e9
        tell(f"Making a faster copy of the model, this once: {size:.1f} GB in {folder}.")
    for name, layer in layers.items():
        if name in missing:
            _write(layer, folder / f"{name}.onnx")
        model.set_submodule(name, _Quantised(layer, folder / f"{name}.onnx"))
    table = model.get_input_embeddings()
    table.register_forward_hook(lambda _module, _given, rows: rows.float())
    for weight in model.parameters():
        if weight is not table.weight:
            weight.data = weight.data.float()
    if model.config._attn_implementation == "sdpa":
        AttentionInterface.register("grouped", _attend)
        AttentionMaskInterface.register("grouped", AttentionMaskInterface()["sdpa"])
        model.set_attn_implementation("grouped")


@contextmanager
def alone_on_the_cores() -> Iterator[None]:
    """Between layers, torch's waiting threads would take the cores from ONNX Runtime's."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
