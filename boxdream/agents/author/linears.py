"""A language model's bfloat16 layers, in the form that a CPU is quickest at. Neither form rounds the weights."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from boxdream.renderer.device import has_fast_bfloat16

LONG = 16  # tokens


class _Packed(nn.Module):
    """Laid out once for oneDNN, which halves the time of a token."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), 4), layer.bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise.default(x, self._weight, self._bias, "none", [], "")


class _Widening(nn.Module):
    """Where bfloat16 is emulated, a long input is worth converting the weights for, one layer at a time."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, x: Tensor) -> Tensor:
        if x.shape[-2] < LONG:
            return self.layer(x)
        bias = None if self.layer.bias is None else self.layer.bias.float()
        return F.linear(x.float(), self.layer.weight.float(), bias).to(x.dtype)


def suit_to_cpu(model: nn.Module) -> None:
    form = _Packed if has_fast_bfloat16(torch.device("cpu")) else _Widening
    for name in [name for name, layer in model.named_modules() if type(layer) is nn.Linear]:
        model.set_submodule(name, form(model.get_submodule(name)))  # type: ignore[arg-type]
