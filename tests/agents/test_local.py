"""A model on this machine: the whole path with one of our own making, and whether the default one fits."""

import shutil
from codecs import BOM_UTF8
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from in_process import succeeds
from safetensors.torch import load_file
from tiny_chat import write_chat_model
from transformers import AutoTokenizer, SmolLM3Config

from boxdream.agents.author import budget
from boxdream.agents.author.chat import Message
from boxdream.agents.author.local import LocalModel
from boxdream.agents.author.models import ModelChoice
from boxdream.errors import UserError
from boxdream.renderer.device import CPU

GB, CARD = 1e9, torch.device("cuda", 0)


PIECES = ['deadly(mine)"}', 'collect(3, coin)", "place": "snow", "title": "Snow"}', 'when use(bat) then say(Eek)"}']


@pytest.fixture(autouse=True)
def assets(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_chat_model(tmp_path_factory.mktemp("chat"), PIECES)


def test_create_and_edit_with_a_local_model_and_no_network(folder):
    printed = succeeds("create", "Collect three coins.", "-o", "w", "--model", folder)
    assert "The bot won it" in printed and succeeds("test", "w.lua").endswith("3 passed, 0 failed\n")
    assert "there is no win without this: collect the coins (2 of 3)" in printed and "faster copy" in printed
    before = Path("w.lua").read_bytes()
    printed = succeeds("edit", "w.lua", "When I use a bat, it says Eek.", "--model", folder, input="y\n")
    assert '+kind "bat"' in printed and "Repair" not in printed and "When player uses bat" in Path("w.lua").read_text()
    succeeds("edit", "w.lua", "--undo")
    assert Path("w.lua").read_bytes() == before


def test_an_edits_claims_go_after_the_authors_scenarios_as_those_were_saved(folder):
    succeeds("new", "w")
    mine = BOM_UTF8 + Path("w.test.lua").read_bytes().replace(b"\n", b"\r\n")
    Path("w.test.lua").write_bytes(mine)
    printed = succeeds("edit", "w.lua", "A deadly mine.", "--model", folder, "--yes")
    saved = Path("w.test.lua").read_bytes()
    assert (
        "gains: touching the mine loses" in printed
        and saved.startswith(mine)
        and saved.count(b"\n") == saved.count(b"\r")
    )
    assert "touching the mine loses" in succeeds("test", "w.lua")
    succeeds("edit", "w.lua", "--undo")
    assert Path("w.test.lua").read_bytes() == mine


def test_the_instructions_are_read_once_and_no_request_is_kept(folder, assets):
    def told(instructions):
        said, messages = [], [Message("system", instructions, task="t"), Message("user", "SECRET")]
        LocalModel(folder, CPU, said.append).answer(messages, {"type": "boolean"})
        return len(said)

    assert [told("Be brief."), told("Be brief."), told("Be long.")] == [2, 0, 1]
    (kept,) = assets.rglob("t.cpu.safetensors")
    assert AutoTokenizer.from_pretrained(folder).decode(load_file(kept)["tokens"]) == "Be long.</s>"
    kept.write_bytes(kept.read_bytes()[:-9])
    assert told("Be long.") == 1


def test_a_folder_that_is_no_chat_model(folder):
    Path("empty").mkdir()
    with pytest.raises(UserError, match=".safetensors"):
        ModelChoice("empty").open(print, bool)
    shutil.copytree(folder, "junk")
    Path("junk/model.safetensors").write_text("junk")
    with pytest.raises(UserError, match="cannot be loaded as a chat model"):
        ModelChoice("junk").open(print, bool)


@pytest.fixture
def download(monkeypatch, tmp_path):
    """Asks for the default model, of which the hub has only the config, and says no. Gives what the user was told."""
    SmolLM3Config().save_pretrained(tmp_path)
    files = [SimpleNamespace(rfilename=name) for name in ("config.json", "model.safetensors")]
    monkeypatch.setattr("huggingface_hub.model_info", lambda name: SimpleNamespace(siblings=files))
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda url: SimpleNamespace(size=3.1 * GB))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda name, file: tmp_path / file)

    def ask(device, host, card=None, capability=None):
        monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=host * GB, available=host * GB))
        if card:
            monkeypatch.setattr(budget, "choose_device", lambda name: CARD)
            monkeypatch.setattr("torch.cuda.mem_get_info", lambda device: (card * GB, card * GB))
            monkeypatch.setattr("torch.cuda.get_device_capability", lambda device: capability)
        told = []
        with pytest.raises(UserError) as refusal:
            ModelChoice(device=device).open(told.append, told.append)
        return " ".join([*told, str(refusal.value)])

    return ask


@pytest.mark.parametrize(
    ("machine", "said", "is_offered"),
    [
        (("cpu", 8), "Go on?", True),
        (("cpu", 6), "needs 6.2 GB of memory", False),
        (("cuda", 32, 8, (8, 6)), "Go on?", True),
        (("cuda", 32, 6, (8, 6)), "about 7.9 GB on the GPU, and 6.0 GB is free", False),
        (("cuda", 32, 11, (7, 5)), "about 15.7 GB on the GPU", False),  # float32, before Ampere
        (("auto", 32, 6, (8, 6)), "It will run on the CPU", True),
        (("auto", 6, 6, (8, 6)), "too much for this machine", False),
    ],
)
def test_memory_is_checked_before_the_download(download, machine, said, is_offered):
    told = download(*machine)
    assert said in told and ("Go on?" in told) == is_offered and ("on the CPU" in told) == ("on the CPU" in said)


def test_a_device_without_bfloat16_gets_float32(folder, monkeypatch):
    monkeypatch.setattr("boxdream.renderer.device.has_fast_bfloat16", lambda device: False)
    weights = LocalModel(folder, torch.device("meta"), print)._model.parameters()
    assert {(weight.device.type, weight.dtype) for weight in weights} == {("meta", torch.float32)}
