"""The smallest real chat model: in this process, and behind llama.cpp's server and Ollama on loopback.

It is too small to follow a request, and what it says depends on the processor's rounding. So these ask only what must
hold whatever it says, and `bench create` shows how well a model does.
"""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import gguf
import psutil
import pytest
import torch
from helpers import eventually
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM

from boxdream.agents.author.asking import Conversation
from boxdream.agents.author.chat import Message
from boxdream.agents.author.endpoint import Endpoint
from boxdream.agents.author.local import LocalModel
from boxdream.agents.author.plan import cues, phrases
from boxdream.errors import UserError
from boxdream.hub import fetch
from boxdream.renderer.device import CPU

pytestmark = [pytest.mark.network, pytest.mark.slow]
SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
FRANCE = [Message("user", "What is the capital of France? Answer in one word.")]


@pytest.fixture(scope="module")
def local(folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path_factory.mktemp("assets")))
        return LocalModel(folder, CPU, print)


@pytest.fixture(scope="module")
def folder():
    return fetch(SMALLEST, lambda _: True)


def write_gguf(folder, path, layers=None):
    config, vocabulary = (json.loads((folder / name).read_text()) for name in ("config.json", "vocab.json"))
    layers = config["num_hidden_layers"] = layers or config["num_hidden_layers"]
    writer, names = (
        gguf.GGUFWriter(path, "llama"),
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers),
    )
    for ours, theirs in {
        "block_count": "num_hidden_layers",
        "context_length": "max_position_embeddings",
        "embedding_length": "hidden_size",
        "feed_forward_length": "intermediate_size",
        "head_count": "num_attention_heads",
        "head_count_kv": "num_key_value_heads",
        "layer_norm_rms_eps": "rms_norm_eps",
        "rope_freq_base": "rope_theta",
    }.items():
        getattr(writer, f"add_{ours}")(config[theirs])
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token[:2] == "<|" else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, weight in load_file(folder / "model.safetensors").items():
        if ".layers." in name and int(name.split(".")[2]) >= layers:
            continue
        if "q_proj" in name or "k_proj" in name:  # llama.cpp turns neighbouring pairs, and not halves
            weight = weight.unflatten(0, (-1, 2, half)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.float().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def weights(folder, tmp_path_factory):
    write_gguf(folder, path := tmp_path_factory.mktemp("gguf") / "small.gguf")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, log, ready, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    with log.open("w") as written:
        process = psutil.Popen(command, stdout=written, stderr=written, **options)
    try:
        eventually(lambda: ready in log.read_text(errors="replace"))
        yield
    finally:
        for each in (*process.children(recursive=True), process):
            each.kill()
        process.wait()


@pytest.fixture(scope="module")
def llama(weights):
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --seed 1 --n-predict 900".split()
    options += ["--flash-attn", "off", "-ctk", "f32", "-ctv", "f32"]  # a build for any processor is slow at 16 bits
    with serving(["llama-server", "-m", weights, *options], weights.with_suffix(".log"), "server is listening"):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def ollama(folder, tmp_path):
    """With its default context, and the model's first layer alone, so that a long conversation is quickly read."""
    write_gguf(folder, tmp_path / "thin.gguf", layers=1)
    address = f"127.0.0.1:{free_port()}"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OLLAMA_")}
    environment |= {"OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1", "HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    (tmp_path / "Modelfile").write_text("FROM ./thin.gguf\nPARAMETER num_thread 1")
    with serving(["ollama", "serve"], tmp_path / "ollama.log", "Listening on", env=environment):
        subprocess.run(["ollama", "create", "thin"], env=environment, check=True, capture_output=True)
        yield f"http://{address}"


def test_in_8_bits_and_from_a_kept_reading_it_expects_what_the_whole_model_does(folder, local):
    asked = [Message("system", "You know the capitals of the world. " * 40, task="test"), *FRANCE]
    assert "Paris" in local.answer(asked)
    local.answer([asked[0], Message("user", "Write a poem.")], {"type": "boolean"})  # which is then forgotten
    with torch.inference_mode():
        tokens, whole = local._prompt(asked), AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        wanted, found = whole(torch.tensor([tokens])).logits[0, -1], local._reading(asked).logits(tokens)
    assert (wanted.softmax(0) - found.softmax(0)).abs().sum() < 0.2


def test_the_size_is_stated_before_a_download(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    asked = []
    with pytest.raises(UserError, match="Nothing was downloaded"):
        fetch(SMALLEST, asked.append)
    assert "0.27 GB" in asked[0] and not list(tmp_path.rglob("*.safetensors"))


@pytest.mark.parametrize("where", ["local", "llama"])
def test_whatever_it_plans_is_in_the_language_of_plans(request, where):
    found, part = request.getfixturevalue(where), "Get 3 coins in 20 seconds."
    slots = cues.number_slots(part, "") | cues.name_slots(part)
    pattern = phrases.statements_pattern(cues.allowed({**phrases.GOALS, **phrases.FACTS}, part, part), slots)
    talk = Conversation(found if where == "local" else Endpoint(found, None, print), "messages")  # the shortest opening
    assert phrases.read(talk.fill(part, {part: pattern})[part])


def test_ollama_reads_a_conversation_longer_than_its_default_context_or_refuses_it(ollama, tmp_path):
    model = Endpoint(ollama, None, print)
    assert Conversation(model, "messages").fill("1" * 5000, {"a": phrases.pattern(phrases.NOTHING, {})})
    assert "truncating" not in (tmp_path / "ollama.log").read_text(errors="replace")
    with pytest.raises(UserError, match="cannot hold this conversation"):
        model.answer([Message("user", "1" * 9000), Message("assistant", "Yes."), *FRANCE])  # a digit is a token


def test_a_real_server_without_vision_is_asked_again_without_the_picture(llama):
    told = []
    assert Endpoint(llama, None, told.append).answer([FRANCE[0]._replace(picture=b"png")])
    assert "refused the picture" in told[0]
