"""A training recipe, read from TOML."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from boxdream.errors import UserError, first_fault
from boxdream.files import read_text
from boxdream.renderer.mini.model import MiniConfig
from boxdream.renderer.mini.sampler import SamplerConfig
from boxdream.training.figure_task import FigurePhase
from boxdream.training.marking_task import MarkingPhase
from boxdream.training.video_task import VideoPhase

SHIPPED = Path(__file__).parent / "configs"


class TrainConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(0, ge=0)
    text_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"  # a hub id or a folder
    start_from: str | None = None  # "mini" or a checkpoint's folder; by default, random weights
    save_seconds: float = Field(180, ge=0)
    model: MiniConfig = MiniConfig()
    sampler: SamplerConfig = SamplerConfig()
    figures: FigurePhase
    markings: MarkingPhase
    video: VideoPhase


def load_config(name: str) -> TrainConfig:
    """`name` is a shipped recipe, or a path."""
    path = SHIPPED / f"{name}.toml" if name in (p.stem for p in SHIPPED.glob("*.toml")) else Path(name)
    try:
        return TrainConfig.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}.") from error
    except ValidationError as error:
        raise UserError(f"{path}: {first_fault(error)}") from error
