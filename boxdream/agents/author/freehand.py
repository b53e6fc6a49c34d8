"""The way that a strong model writes: Lua itself, from the reference that authors read."""

import re
from pathlib import Path

from boxdream.agents.author.asking import PROMPTS
from boxdream.agents.author.chat import BadReply, Message, Tell
from boxdream.agents.author.models import Model
from boxdream.agents.author.proof import Draft
from boxdream.agents.author.writing.claims import Claim
from boxdream.agents.author.writing.keeping import keep_authors_lines
from boxdream.agents.author.writing.source import Source, content, parts, text
from boxdream.errors import UserError

_HERE = Path(__file__).parent
_REFERENCES = _HERE / "reference.md", _HERE.parents[2] / "docs" / "reference.md"  # in a wheel, and in a checkout
_FENCE = re.compile(r"^ *```[^\n`]*$", re.M)
_MARKS = re.compile(r"^(<{5,} *SEARCH|={5,}|>{5,} *REPLACE) *$\n?", re.M)


def whole_file(reply: str) -> Draft:
    pieces = _FENCE.split(reply)
    if len(pieces) % 2 == 0:
        raise BadReply("The answer ends inside a ``` block. Write a shorter one.")
    blocks = pieces[1::2] or pieces
    tests = next((block for block in blocks[1:] if Source(block).calls("scenario")), None)
    if not (source := max((block for block in blocks if block is not tests), key=len).strip()):
        raise BadReply("The answer is empty.")
    return Draft(source + "\n", _claims(Source(tests)) if tests else ())


def _claims(tests: Source) -> list[Claim]:
    """Each with the functions that the file defines, so that it stands alone if another is left out."""
    scenarios = [(node, given) for node, given in tests.calls("scenario") if len(given) == 2]
    shared = [text(node) for node in parts(tests.root) if all(node != own for own, _ in scenarios)]
    bodies = {content(name) or text(name): function.child_by_field_name("body") for _, (name, function) in scenarios}
    return [Claim(name, [*shared, *map(text, parts(body))]) for name, body in bodies.items()]


def patched(source: str, reply: str) -> str:
    pieces = _MARKS.split(reply)[1:]
    if not pieces or "".join(mark[0] for mark in pieces[::2]) != "<=>" * (len(pieces) // 6):
        raise BadReply("The answer is not made of whole SEARCH and REPLACE blocks.")
    for old, new in zip(pieces[1::6], pieces[3::6], strict=True):
        if old not in source:  # part of a line
            old, new = old.strip(), new.strip()
        if not old or source.count(old) != 1:
            raise BadReply(f"This SEARCH occurs {source.count(old)} times, and must occur once: {old[:200]}")
        source = source.replace(old, new)
    return source


class Freehand:
    """With a `source`, it answers with replacements, so that the rest of the file cannot be lost."""

    def __init__(
        self, model: Model, request: str, source: str | None, tell: Tell, picture: bytes | None = None
    ) -> None:
        prompts, reference = PROMPTS["lua"], next(filter(Path.exists, _REFERENCES)).read_text(encoding="utf-8")
        request = prompts["sighted"] * bool(picture) + request
        asked = prompts["edit" if source else "create"].format(request=request, source=source)
        self._messages = [
            Message("system", prompts["system"].format(reference=reference), task="lua"),
            Message("user", asked, picture),
        ]
        self._model, self._source, self._tell, self._last = model, source, tell, "..."

    def write(self, complaint: str | None) -> Draft:
        again = [Message("assistant", self._last), Message("user", PROMPTS["lua"]["again"].format(complaint=complaint))]
        self._tell("Writing Lua.")
        self._last = "..."
        self._last = self._model.answer(self._messages + again * bool(complaint), warm=bool(complaint)) or "..."
        reply = self._last.replace("\r\n", "\n")
        if reply.lstrip().startswith("CANNOT:"):
            raise UserError(f"That cannot be made, so nothing was changed. {reply.partition(':')[2].strip()[:400]}")
        return (
            Draft(keep_authors_lines(self._source, patched(self._source, reply))) if self._source else whole_file(reply)
        )
