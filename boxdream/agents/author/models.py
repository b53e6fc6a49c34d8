"""What the author needs of a language model, and the choice between a local one and an endpoint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
LONGEST_REPLY = 200_000  # characters

Tell = Callable[[str], None]
Way = Literal["plan", "lua"]


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str
    picture: bytes | None = None  # a PNG file, for models that can see


class BadReply(Exception):
    """The model's answer cannot be used. The message is for the model, which may try again."""


class Model(Protocol):
    def answer(self, messages: Sequence[Message], schema: dict[str, Any] | None = None, warm: bool = False) -> str:
        """With `schema`, JSON that fits it. `warm` asks for variety, since the likeliest answer has failed."""


@dataclass(frozen=True)
class ModelChoice:
    name: str | None = None
    endpoint: str | None = None
    write: Way | None = None
    device: str = "auto"

    @property
    def way(self) -> Way:
        """What fits on a laptop is seldom strong enough for Lua, and what is served often is."""
        return self.write or ("lua" if self.endpoint else "plan")

    def open(self, tell: Tell, agree: Callable[[str], bool]) -> Model:
        """`agree` is asked before a download."""
        if self.endpoint:
            from boxdream.agents.author.endpoint import Endpoint

            return Endpoint(self.endpoint, self.name, tell)
        from boxdream.agents.author.local import LocalModel
        from boxdream.hub import fetch

        return LocalModel(fetch(self.name or DEFAULT_MODEL, agree), self.device)
