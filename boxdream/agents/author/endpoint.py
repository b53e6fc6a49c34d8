"""A model behind an OpenAI-compatible endpoint that the user has named."""

import base64
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import openai

from boxdream.agents.author.models import LONGEST_REPLY, BadReply, Message, Tell
from boxdream.errors import UserError

TIMEOUT, RETRIES = 600.0, 2  # seconds for an answer; more tries after a 429, a server's fault or a timeout
MOST_JSON_TOKENS = 2000
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _key(url: str, host: str) -> str:
    """OpenAI's key is not for every host that a user may name."""
    theirs = host in ("api.openai.com", *LOOPBACK) or url == os.environ.get("OPENAI_BASE_URL", "").rstrip("/")
    key = os.environ.get("BOXDREAM_API_KEY") or (os.environ.get("OPENAI_API_KEY", "") if theirs else "")
    if not (key.strip().isascii() and key.strip().isprintable()):
        raise UserError("The API key holds a character that no key has. Copy it again.")
    return key.strip()


def _content(message: Message, sees: bool) -> Any:
    if not (message.picture and sees):
        return message.text
    url = f"data:image/png;base64,{base64.b64encode(message.picture).decode()}"
    return [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": message.text}]


class Endpoint:
    def __init__(self, url: str, name: str | None, tell: Tell) -> None:
        try:
            parts = urlsplit(url := url.strip().rstrip("/"))
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise UserError("--endpoint takes an address such as http://localhost:11434/v1.") from None
        if parts.username or parts.password or parts.query:
            raise UserError("Give the endpoint without a key or a query in it, and set BOXDREAM_API_KEY.")
        self._url, self._key = url if parts.path else f"{url}/v1", _key(url, parts.hostname)
        self._tell, self._sees = tell, True
        transport = openai.DefaultHttpxClient(follow_redirects=False, trust_env=parts.hostname not in LOOPBACK)
        self._client = openai.OpenAI(
            base_url=self._url, api_key=self._key or "none", timeout=TIMEOUT, max_retries=RETRIES, http_client=transport
        )
        self._name = name or self._only_model()

    def answer(self, messages: Sequence[Message], schema: dict[str, Any] | None = None, warm: bool = False) -> str:
        with self._explaining():
            try:
                choice = self._ask(messages, schema, warm)
            except openai.APIStatusError as error:
                pictured = self._sees and any(message.picture for message in messages)
                if not (pictured and error.status_code in (400, 413, 415, 422, 500)):
                    raise
                self._sees = False
                choice = self._ask(messages, schema, warm)
                self._tell("The model refused the picture, so it is only told what was detected there.")
            text = choice.message.content or ""
            if choice.finish_reason == "length" or len(text) > LONGEST_REPLY:
                raise BadReply("The answer was cut off. Write a shorter one.")
            return self._without_key(text.rpartition("</think>")[2].encode(errors="replace").decode())

    def _ask(self, messages: Sequence[Message], schema: dict[str, Any] | None, warm: bool) -> Any:
        chat: Any = [{"role": message.role, "content": _content(message, self._sees)} for message in messages]
        options: dict[str, Any] = {}
        if schema:
            options["response_format"] = {"type": "json_schema", "json_schema": {"name": "plan", "schema": schema}}
            options |= {"max_completion_tokens": MOST_JSON_TOKENS} | ({} if warm else {"temperature": 0})
        return self._client.chat.completions.create(model=self._name, messages=chat, **options).choices[0]

    def _only_model(self) -> str:
        with self._explaining():
            names = [str(model.id) for model in self._client.models.list().data]
        if len(names) != 1:
            raise UserError(f"Name a model with --model. {self._url} has: {', '.join(names[:20]) or 'none'}.")
        return names[0]

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except openai.APITimeoutError:
            raise UserError(f"{self._url} did not answer within {TIMEOUT:g} s, in {RETRIES + 1} tries.") from None
        except openai.APIConnectionError:
            raise UserError(f"{self._url} cannot be reached. Is the server running?") from None
        except openai.APIStatusError as error:
            advice = {
                401: "Set BOXDREAM_API_KEY to its key. ",
                404: "Check --model, and that the address ends in /v1. ",
                429: "It is busy, or the account is over its limit. Try later. ",
            }.get(error.status_code, "")
            said = " ".join(self._without_key(error.response.text).split())[:300]
            raise UserError(f"{self._url} answered {error.status_code}. {advice}It said: {said}") from None
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, IndexError):
            raise UserError(f"{self._url} does not answer as an OpenAI-compatible server does.") from None
