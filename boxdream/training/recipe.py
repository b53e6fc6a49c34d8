"""What every training recipe has."""

from collections.abc import Callable

from pydantic import BaseModel, ConfigDict, Field

from boxdream.training.loop import Run


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(0, ge=0, lt=2**63)
    save_seconds: float = Field(180, ge=0)
    mixed_precision: bool = True  # bfloat16, where the hardware has it
    footage: tuple[str, ...] = ()  # folders of clips

    def train(self, run: Run, agree: Callable[[str], bool]) -> str:
        """Run to the end, from wherever `run` left off. Returns what to do next. `agree` is asked before a download."""
        raise NotImplementedError
