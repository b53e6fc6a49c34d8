"""A model on this machine, through transformers, held to a schema by llguidance.

Whatever the schema forces goes in with the last choice, since several tokens cost less together than apart.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import cached_assets_path, constants
from jinja2 import TemplateError
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer
from transformers import AutoModelForCausalLM, AutoTokenizer

from boxdream.agents.author.budget import ADVICE, place
from boxdream.agents.author.chat import MOST_JSON_TOKENS, BadReply, Message, Schema, Tell
from boxdream.agents.author.kv_cache import Reading, in_common
from boxdream.agents.author.quantised import alone_on_the_cores, quantise
from boxdream.errors import UserError
from boxdream.hub import fetch, loading
from boxdream.renderer.device import model_dtype, within_memory

MOST_TOKENS = {"json": MOST_JSON_TOKENS, "text": 3000}
TEMPERATURE = 0.7
_SPACING: Any = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False}  # as json.dumps writes
_within_memory = partial(within_memory, f"{ADVICE} On a GPU, --device cpu may help.")


def _kept_for(folder: Path) -> Path:
    """Where what is made from a model stays. Other weights in the same folder get another place."""
    files = sorted(path.resolve() for path in folder.iterdir() if path.suffix in (".safetensors", ".json"))
    marks = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return cached_assets_path(
        "boxdream",
        "models",
        hashlib.sha256(repr(marks).encode()).hexdigest()[:16],
        assets_dir=constants.HF_ASSETS_CACHE,
    )


class LocalModel:
    @_within_memory()
    def __init__(self, folder: Path, device: torch.device, tell: Tell) -> None:
        with loading(folder, "a chat model"):
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model = AutoModelForCausalLM.from_pretrained(
                folder, dtype=torch.bfloat16, use_safetensors=True, trust_remote_code=False
            )
            self._vocabulary = from_tokenizer(self._tokenizer, model.get_output_embeddings().out_features)
            self._prompt([Message("user", "")])
        self._model, self._device, self._tell, self._kept = model.to(device).eval(), device, tell, _kept_for(folder)
        self._dtype = torch.float32 if device.type == "cpu" else model_dtype(device)
        if device.type == "cpu":
            quantise(model, self._kept, tell)
        elif self._dtype == torch.float32:  # only now, so that the host never holds it at twice the size
            model.float()
        self._readings, self._dice = dict[str, Reading](), torch.Generator().manual_seed(0)

    @_within_memory()
    @torch.inference_mode()
    @alone_on_the_cores()
    def answer(self, messages: Sequence[Message], schema: Schema | None = None, warm: bool = False) -> str:
        tokens, most = self._prompt(messages), MOST_TOKENS["json" if schema else "text"]
        start, room = len(tokens), getattr(self._model.config, "max_position_embeddings", 2**15)
        if start + most > room:
            raise UserError(f"This is {start} tokens to read and up to {most} to write, and the model holds {room}.")
        matcher, reading = None, self._reading(messages)
        if schema:
            matcher = LLMatcher(self._vocabulary, LLMatcher.grammar_from_json_schema(schema, _SPACING), log_level=0)
        while len(tokens) - start < most:
            if matcher:
                matcher.consume_tokens(forced := matcher.compute_ff_tokens())
                tokens += forced
                if matcher.is_error():
                    raise BadReply(f"The answer could not be held to its form: {matcher.get_error()[:200]}")
                if matcher.is_accepting():
                    break
            token = self._choose(reading.logits(tokens), matcher, warm)
            if token == self._tokenizer.eos_token_id:
                break
            tokens.append(token)
        else:
            raise BadReply("The answer was cut off. Write a shorter one.")
        return self._vocabulary.decode_str(tokens[start:])

    def _prompt(self, messages: Sequence[Message]) -> list[int]:
        chat = [{"role": role, "content": text} for role, text, *_ in messages]
        # Without today's date, which some templates hold, an answer does not change from day to day.
        template = re.sub(r"strftime_now\([^)]*\)", '"unknown"', self._tokenizer.get_chat_template())
        try:
            return self._tokenizer.apply_chat_template(
                chat, chat_template=template, add_generation_prompt=True, return_dict=False, enable_thinking=False
            )
        except TemplateError as error:
            raise UserError(f"This model's chat template refuses the conversation: {error}") from error

    def _reading(self, messages: Sequence[Message]) -> Reading:
        """It has read the fixed messages that these begin with. No word of the user's is among what is saved."""
        fixed, task = [message for message in messages if message.task], messages[0].task
        if task not in self._readings:
            reading = self._readings[task] = Reading(self._model, self._device, self._dtype)
            if fixed:
                path = self._kept / f"{task}.{self._device.type}.safetensors"
                tokens, other = (self._prompt([*fixed, Message("user", text)]) for text in "ab")
                tokens = tokens[: in_common(tokens, other)]
                reading.load(path)
                if in_common(reading.read, tokens) < len(tokens):
                    self._tell("The model is reading its instructions. Later runs start from that reading.")
                    reading.logits(tokens)
                    reading.save(path)
                    reading.load(path)  # rounded, so that this run answers as later ones will
        return self._readings[task]

    def _choose(self, logits: torch.Tensor, matcher: LLMatcher | None, warm: bool) -> int:
        if matcher:
            allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
            logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
        chosen = (logits / TEMPERATURE).softmax(0).multinomial(1, generator=self._dice) if warm else logits.argmax()
        if matcher:
            matcher.consume_token(int(chosen))
        return int(chosen)


def open_local(name: str, device: str, tell: Tell, agree: Callable[[str], bool]) -> LocalModel:
    placed: list[torch.device] = []
    folder = fetch(name, agree, vet=lambda file: placed.append(place(file("config.json").parent, device, tell)))
    return LocalModel(folder, placed[0], tell)
