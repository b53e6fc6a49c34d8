"""The networks of `mini`, together."""

from collections.abc import Callable
from typing import cast

from pydantic import BaseModel, ConfigDict, field_validator
from torch import nn

from boxdream.renderer.mini.field import FieldConfig, LightField
from boxdream.renderer.mini.figures import Figures, Hits, place_figures
from boxdream.renderer.mini.inputs import Frame
from boxdream.renderer.mini.marker import Marker
from boxdream.renderer.mini.painter import Painter
from boxdream.renderer.mini.search import searches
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

    def searches(self, frame: Frame) -> list[Callable[[], Hits]]:
        return searches(cast(list[LightField], list(self.fields.values())), frame)

    def find_figures(self, frame: Frame) -> Figures:
        return place_figures(frame, [search() for search in self.searches(frame)])
