"""The smallest real chat model: in this process, and behind llama.cpp's server on loopback.

It is too small to follow a request. So these show that the whole path works, and `bench create` shows how well.
"""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import gguf
import pytest
from helpers import eventually, fails, succeeds
from safetensors.torch import load_file
from scripted import GOOD

from boxdream.agents.author import linears
from boxdream.agents.author.endpoint import Endpoint
from boxdream.agents.author.local import LocalModel
from boxdream.agents.author.models import Message
from boxdream.agents.author.phrases import Words
from boxdream.agents.author.plan import read_rule, rule_schema
from boxdream.errors import UserError
from boxdream.hub import fetch

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
FRANCE = [Message("user", "What is the capital of France? Answer in one word.")]


@pytest.fixture(scope="module")
def folder():
    return fetch(SMALLEST, lambda _: True)


def write_gguf(folder, path):
    config, vocabulary = (json.loads((folder / name).read_text()) for name in ("config.json", "vocab.json"))
    writer, names = (
        gguf.GGUFWriter(path, "llama"),
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]),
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
        if "q_proj" in name or "k_proj" in name:  # llama.cpp turns neighbouring pairs, and not halves
            weight = weight.unflatten(0, (-1, 2, half)).transpose(1, 2).flatten(0, 2)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.float().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def llama(folder, tmp_path_factory):
    if not shutil.which("llama-server"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs llama.cpp's llama-server")
    write_gguf(folder, path := tmp_path_factory.mktemp("llama") / "small.gguf")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --seed 1 --n-predict 900".split()
    options += ["--flash-attn", "off", "-ctk", "f32", "-ctv", "f32"]  # a build for any processor is slow at 16 bits
    with path.with_suffix(".log").open("w") as log:
        process = subprocess.Popen(["llama-server", "-m", path, *options], stdout=log, stderr=log)
    try:
        eventually(lambda: "server is listening" in path.with_suffix(".log").read_text(errors="replace"))
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def is_honest(printed):
    """The world loads, and has a walkthrough that wins if, and only if, the command said so."""
    succeeds("check", "w.lua")
    won = "The bot won it" in printed
    assert won != ("No winning walkthrough was found" in printed) and won == Path("w.keys").exists()
    return not won or succeeds("test", "w.lua").endswith("1 passed, 0 failed\n")


def test_answers_fit_their_schema_and_do_not_depend_on_what_was_read_before(folder, monkeypatch):
    model, words = LocalModel(folder, "cpu"), Words(kind=["coin", "金币"], other=["coin"])
    schema, asked = rule_schema(words, True), [Message("user", "Write a poem.")]
    first = model.answer(asked, schema.model_json_schema())
    assert read_rule(schema.model_validate_json(first).rule, words).then == ["win"]
    assert "Paris" in model.answer(FRANCE)
    assert model.answer(asked, schema.model_json_schema()) == first
    monkeypatch.setattr(linears, "has_fast_bfloat16", lambda _: False)
    assert "Paris" in LocalModel(folder, "cpu").answer(FRANCE)


def test_create_and_edit_with_a_local_model_and_no_network(folder):
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    assert is_honest(succeeds("create", "Collect three coins.", "-o", "w", "--model", SMALLEST, env=offline))
    before = Path("w.lua").read_bytes()
    printed = succeeds("edit", "w.lua", "Add two bats.", "--model", folder, input="y\n")
    assert "\n+" in printed and Path("w.lua").read_bytes() != before
    succeeds("check", "w.lua")
    succeeds("edit", "w.lua", "--undo")
    assert Path("w.lua").read_bytes() == before


def test_the_size_is_stated_before_a_download(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    asked = []
    with pytest.raises(UserError, match="Nothing was downloaded"):
        fetch(SMALLEST, asked.append)
    assert "0.27 GB" in asked[0] and not list(tmp_path.rglob("*.safetensors"))


def test_a_folder_that_is_no_chat_model(folder):
    Path("empty").mkdir()
    assert ".safetensors" in fails("create", "Coins.", "-o", "w.lua", "--model", "empty")
    shutil.copy(folder / "config.json", "empty")
    Path("empty/model.safetensors").write_text("junk")
    assert "cannot be loaded as a chat model" in fails("create", "Coins.", "-o", "w.lua", "--model", "empty")


def test_a_plan_through_a_real_server(llama):
    Path("w.lua").write_text(GOOD)
    printed = succeeds("edit", "w.lua", "Add 2 more flags.", "--yes", "--endpoint", llama, "--write", "plan")
    assert is_honest(printed) and Path("w.lua").read_text() != GOOD


def test_a_real_server_without_vision_is_asked_again_without_the_picture(llama):
    told = []
    assert Endpoint(llama, None, told.append).answer([FRANCE[0]._replace(picture=b"png")])
    assert "refused the picture" in told[0]
