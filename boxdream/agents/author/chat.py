"""What passes between the author and a language model."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

MOST_JSON_TOKENS = 3000  # a small model may go on for ever, and an answer repeats its request

Tell = Callable[[str], None]
Schema = dict[str, Any]


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str
    picture: bytes | None = None  # a PNG file, for models that can see
    task: str = ""  # whose fixed instructions it is part of. A model may keep its reading of those.


class BadReply(Exception):
    """The model's answer cannot be used. The message is for the model, which may try again."""


class Impossible(BadReply):
    """As the model has understood it, the request cannot be done. The message is for the user too."""
