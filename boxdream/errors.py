"""The one exception that means "the input is at fault", and help in wording it."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """A fault in what the user gave us. It is shown as one message, without a traceback."""


@contextmanager
def needing(extra: str, what: str) -> Iterator[None]:
    """Round the imports that an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"In the checkout, run: pip install '.[{extra}]'"
        raise UserError(f"{what} needs an extra, which has {error.name}. {advice}") from error


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that suggests the nearest known word, with a leading space, or nothing."""
    return "".join(f' Did you mean "{match}"?' for match in get_close_matches(word, sorted(known), 1, cutoff))


def first_fault(error: "ValidationError") -> str:
    fault = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]])) + "."


def first_line(error: Exception) -> str:
    """A library's message, without the paragraphs of advice that may follow it."""
    return str(error).strip().partition("\n")[0]


def is_out_of_memory(error: Exception) -> bool:
    """Of torch's devices, only CUDA has an exception for this. The others have only their words."""
    signs = "out of memory", "can't allocate memory", "not enough memory"
    return isinstance(error, MemoryError) or any(words in str(error) for words in signs)


def printable(text: str) -> str:
    """Text from a world or a recording, without the control characters that could drive a terminal."""
    return "".join(c if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs") else "\ufffd" for c in text)


def describe(error: UserError | OSError) -> str:
    """The one message to show for a fault."""
    if isinstance(error, OSError) and error.strerror:
        return printable(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}.")
    return printable(str(error))
