"""SCoPE: each token's camera ray, added to its query and key after QK-norm and RoPE."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LEAST_MOMENT = 1e-3  # a ray through the origin has no moment


def ray_code(origins: Tensor, directions: Tensor) -> Tensor:
    """[..., 7] in float32: the direction d, the unit moment of o x d, and the log of the moment's length."""
    moments = torch.linalg.cross(origins.float().expand_as(directions), directions.float())
    length = moments.norm(dim=-1, keepdim=True).clamp_min(LEAST_MOMENT)
    return torch.cat([directions.float(), moments / length, length.log()], dim=-1)


class _Encoder(nn.Module):
    def __init__(self, width: int, hidden: int, alpha: tuple[int, ...]) -> None:
        super().__init__()
        self.inner, self.outer = nn.Linear(7, hidden), nn.Linear(hidden, width, bias=False)
        self.alpha = nn.Parameter(torch.ones(alpha))
        nn.init.zeros_(self.outer.weight)

    def forward(self, code: Tensor) -> Tensor:
        x = self.outer(F.silu(self.inner(code)))
        # The usual tiny epsilon would turn the first small update of `outer` into a term of full size.
        return F.rms_norm(x, x.shape[-1:], eps=0.05) * self.alpha


class Scope(nn.Module):
    """Both terms are exactly zero until trained. `alpha` is the shape of their gains: FSDP cannot shard a scalar."""

    def __init__(self, width: int, hidden: int = 16, gate: int = 16, alpha: tuple[int, ...] = ()) -> None:
        super().__init__()
        self.queries, self.keys = _Encoder(width, hidden, alpha), _Encoder(width, hidden, alpha)
        self.gate = nn.Sequential(nn.Linear(1, gate), nn.SiLU(), nn.Linear(gate, width), nn.Sigmoid())

    def forward(self, code: Tensor, queries: int) -> tuple[Tensor, Tensor]:
        """The terms for the queries of the first `queries` tokens, and for the keys of all."""
        gate = self.gate(code[..., 6:])
        # Keys swap d and m, so that a dot product can see d.m' + m.d', which is zero where two rays meet.
        swapped = torch.cat([code[..., 3:6], code[..., :3], code[..., 6:]], dim=-1)
        return gate[..., :queries, :] * self.queries(code[..., :queries, :]), gate * self.keys(swapped)
