"""One question to a server, in OpenAI's words or in Ollama's.

Ollama speaks both. But OpenAI's have no way to size its context, which is 4,096 tokens on most machines, and it cuts
a longer conversation to fit without a word. So it is asked in its own, and told to refuse rather than cut.
"""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

import openai

from boxdream.agents.author.chat import MOST_JSON_TOKENS, Message, Schema
from boxdream.agents.author.connection import Connection
from boxdream.errors import UserError

GREETING_SECONDS = 10.0
BYTES_A_TOKEN, PICTURE_TOKENS = 3, 2048  # guesses, which Ollama's refusal corrects
ANSWER_TOKENS, THINKING_TOKENS = 6000, 24_000  # room to leave in its context


class Question(NamedTuple):
    messages: Sequence[Message]
    schema: Schema | None
    greedy: bool
    thinks: bool  # the model spends tokens on reasoning first, so the answer's length says nothing of how many

    @property
    def most_tokens(self) -> int | None:
        return MOST_JSON_TOKENS if self.schema and not self.thinks else None


class Reply(NamedTuple):
    text: str
    cut_off: bool
    capped: bool  # by us, and not only by the server
    reasoned: bool  # apart from the text


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _encoded(picture: bytes) -> str:
    return base64.b64encode(picture).decode()


def _content(message: Message) -> Any:
    if not message.picture:
        return message.text
    url = f"data:image/png;base64,{_encoded(message.picture)}"
    return [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": message.text}]


class OpenAIDialect:
    def __init__(self, server: Connection, model: str) -> None:
        self._client, self._model = server.client, model

    def ask(self, question: Question) -> Reply:
        chat: Any = [{"role": message.role, "content": _content(message)} for message in question.messages]
        form = {"type": "json_schema", "json_schema": {"name": "plan", "schema": question.schema}}
        options = _given(
            response_format=form if question.schema else None,
            max_completion_tokens=question.most_tokens,
            temperature=0 if question.greedy else None,
        )
        reply = self._client.chat.completions.create(model=self._model, messages=chat, **options)
        choice, details = reply.choices[0], reply.usage and reply.usage.completion_tokens_details
        shown = any(getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content"))
        reasoned, cut_off = shown or bool(details and details.reasoning_tokens), choice.finish_reason == "length"
        return Reply(choice.message.content or "", cut_off, bool(question.most_tokens), reasoned)


class OllamaDialect:
    def __init__(self, server: Connection, model: str) -> None:
        self._client, self._url, self._model = server.client, f"{server.url.removesuffix('/v1')}/api/chat", model
        self._context = 1  # only ever doubled, since each change loads the model again

    def ask(self, question: Question) -> Reply:
        length = sum(len(message.text.encode()) for message in question.messages)
        pictures = PICTURE_TOKENS * sum(bool(message.picture) for message in question.messages)
        room = question.most_tokens or ANSWER_TOKENS + THINKING_TOKENS * question.thinks
        while self._context < length / BYTES_A_TOKEN + pictures + room:
            self._context *= 2
        while True:
            try:
                reply = self._post(question)
            except openai.BadRequestError as error:
                if "context" not in error.response.text:
                    raise
                if self._context > length + pictures:  # no token is less than a byte, so the limit is the model's own
                    raise UserError(
                        f"{self._model} cannot hold this conversation, of about {length // BYTES_A_TOKEN:,} tokens. "
                        "Name a model with a longer context."
                    ) from None
                self._context *= 2
            else:
                message, cut_off = reply["message"], reply.get("done_reason") == "length"
                return Reply(message["content"], cut_off, True, bool(message.get("thinking")))

    def _post(self, question: Question) -> Any:
        chat = [
            _given(role=role, content=text, images=[_encoded(picture)] if picture else None)
            for role, text, picture, _ in question.messages
        ]
        options = _given(
            num_ctx=self._context, num_predict=question.most_tokens, temperature=0 if question.greedy else None
        )
        body = _given(model=self._model, messages=chat, format=question.schema, options=options)
        body |= {"stream": False, "truncate": False, "shift": False}
        return self._client.post(self._url, cast_to=object, body=body)


def dialect_of(server: Connection, model: str) -> OpenAIDialect | OllamaDialect:
    """Other servers copy Ollama's paths, but not its greeting."""
    try:
        greeting = server.client.get(
            f"{server.url.removesuffix('/v1')}/", cast_to=str, options={"timeout": GREETING_SECONDS, "max_retries": 0}
        )
    except openai.APIError:
        greeting = ""
    return (OllamaDialect if greeting == "Ollama is running" else OpenAIDialect)(server, model)
