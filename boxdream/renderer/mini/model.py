"""The networks of `mini`, together."""

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, field_validator
from torch import nn

from boxdream.renderer.mini.field import FieldConfig, LightField
from boxdream.renderer.mini.figures import Figures, place_figures
from boxdream.renderer.mini.inputs import Frame
from boxdream.renderer.mini.marker import Marker
from boxdream.renderer.mini.painter import Painter
from boxdream.renderer.mini.transformer import Transformer, TransformerConfig
from boxdream.scene.drawn import FIGURES


class MiniConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    transformer: TransformerConfig = TransformerConfig()
    fields: dict[str, FieldConfig] = dict.fromkeys(FIGURES, FieldConfig())

    @field_validator("fields")
    @classmethod
    def _one_for_each_look(cls, fields: dict[str, FieldConfig]) -> dict[str, FieldConfig]:
        if tuple(fields) != FIGURES:
            raise ValueError(f"there must be one for each look, in this order: {', '.join(FIGURES)}")
        return fields


class Mini(nn.Module):
    def __init__(self, config: MiniConfig) -> None:
        super().__init__()
        self.fields = nn.ModuleDict({look: LightField(field) for look, field in config.fields.items()})
        self.transformer, self.painter, self.marker = Transformer(config.transformer), Painter(), Marker()

    def find_figures(self, frame: Frame) -> Figures:
        """Run each look's light field on that look's fragments."""
        fragments, drawn = frame.maps.fragments, frame.maps.drawn
        rays, motion = frame.tensor(fragments.rays), frame.tensor(drawn.motion.astype(np.float32)[fragments.box])
        starts = np.searchsorted(drawn.look[fragments.box], np.arange(len(FIGURES) + 1)).tolist()
        hits = [(rays.new_zeros(0, dtype=torch.int64), rays.new_zeros(0, 11))]
        for field, start, end in zip(self.fields.values(), starts, starts[1:], strict=False):
            assert isinstance(field, LightField)
            if end > start:
                live, found = field.hits(rays[start:end], motion[start:end])
                hits.append((live + start, found))
        return place_figures(frame, *(torch.cat(parts).cpu().numpy() for parts in zip(*hits, strict=True)))
