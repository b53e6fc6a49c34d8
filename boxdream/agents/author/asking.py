"""Asking a model to fill a form: a JSON object of strings, each held to a pattern."""

import json
import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files

from boxdream.agents.author.chat import BadReply, Message
from boxdream.agents.author.models import Model
from boxdream.agents.author.plan.places import PLACES
from boxdream.looks.library import library
from boxdream.looks.materials import MATERIALS

PROMPTS = tomllib.loads(files(__package__).joinpath("plan", "prompts.toml").read_text(encoding="utf-8"))
LETTER = '[^"\\\\\\n\\r]'  # of free text: any that JSON writes as it is, on one line
ABOUT_THE_WHOLE = ("place", "title")  # the keys of a new world's plan that are no part of the request


def about_a_world(outline: str, request: str) -> str:
    return f"The game:\n{outline}\n\nRequest: {request}"


def opening(task: str) -> list[Message]:
    """The instructions, and the examples as earlier turns."""
    looks = " ".join([*library(), *MATERIALS])
    turns = [Message("system", PROMPTS[task]["system"].format(places=", ".join(PLACES), looks=looks), task=task)]
    for example in PROMPTS[task]["examples"]:
        asked, answer = ("", example) if task == "create" else example
        if task in ("create", "edit"):
            request = " ".join(key for key in answer if key not in ABOUT_THE_WHOLE)
            asked = about_a_world(asked, request) if asked else request
        turns += [Message("user", asked, task=task), Message("assistant", _written(answer), task=task)]
    return turns


def _written(answer: Mapping[str, str]) -> str:
    return json.dumps(answer, ensure_ascii=False)


class Conversation:
    def __init__(self, model: Model, task: str) -> None:
        self._model, self._messages = model, opening(task)

    def fill(
        self, question: str, patterns: Mapping[str, str], picture: bytes | None = None, warm: bool = False
    ) -> dict[str, str]:
        fields = {key: {"type": "string", "pattern": f"^({pattern})$"} for key, pattern in patterns.items()}
        schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        asked = Message("user", question, picture)
        reply = self._model.answer([*self._messages, asked], schema, warm)
        reply = reply[reply.find("{") : reply.rfind("}") + 1]  # a server that ignores the schema may fence it
        self._messages += [asked, Message("assistant", reply or "{}")]
        try:
            answer = json.loads(reply.encode(errors="replace"))
        except (ValueError, RecursionError) as error:
            raise BadReply("The answer is not a JSON object.") from error
        for key, pattern in patterns.items():
            if not (isinstance(said := answer.get(key), str) and re.fullmatch(pattern, said)):
                raise BadReply(f'The answer does not fit its form. For "{key[:80]}", {str(said)[:80]} is not allowed.')
        return {key: answer[key].encode(errors="replace").decode() for key in patterns}
