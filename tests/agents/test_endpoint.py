"""Faults of an endpoint, from a scripted server on loopback. Real models are in test_real_models.py."""

import json
import signal
import subprocess
import time
from codecs import BOM_UTF8
from functools import partial
from pathlib import Path

import pytest
from helpers import BOXDREAM, eventually
from in_process import fails, succeeds
from scripted import GOOD, fenced, replacement

from boxdream.agents.author import connection
from boxdream.agents.author.chat import Message
from boxdream.agents.author.endpoint import Endpoint
from boxdream.agents.bot import search
from boxdream.errors import UserError

KEY = "sk-a-key-that-must-stay-secret"


def create(server, *more, run=succeeds, **options):
    return run("create", "Reach the flag.", "-o", "w.lua", "--endpoint", server.url, "--model", "m", *more, **options)


def files():
    return [path.name for path in Path().iterdir()]


def last_said(server):
    return server.requests[-1]["messages"][-1]["content"]


@pytest.fixture(autouse=True)
def _a_bot_that_gives_up_sooner(monkeypatch):
    monkeypatch.setattr(search, "MOST_TICKS", 1500)


def test_a_429_and_a_chatty_fenced_answer_still_give_a_won_world(server):
    server.script = [429, f"<think>```\nno\n```</think>Here it is:\r\n{fenced(GOOD)}\nEnjoy!"]
    assert "The bot won it" in create(server)
    assert Path("w.lua").read_text() == GOOD and succeeds("test", "w.lua").endswith("1 passed, 0 failed\n")
    assert "| `move_toward(point, speed)`" in server.requests[0]["messages"][0]["content"]  # the authors' reference


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ({"content": fenced(GOOD), "finish_reason": "length"}, "cut off"),
        ("```lua\nkind 'hero' {", "ends inside"),
        (fenced(GOOD + 'os.execute("touch escaped")'), "sandboxed"),
        (fenced(GOOD + "function tick() while true do end end"), "while true"),
        (fenced(GOOD + 'function tick() local s = "x" while true do s = s .. s end end'), "s .. s"),
        (fenced(GOOD + 'world { first_frame = "../../etc/passwd" }'), "folder"),
        (fenced(GOOD.replace("win()", "wim()")), "wim"),
        (fenced(GOOD + "function tick() win() end"), "before the player has done anything"),
        (fenced(GOOD.replace("spawn(", "-- spawn(")), "no way to win"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_answer_goes_back_for_repair(server, reply, complaint):
    server.script = [reply, fenced(GOOD)]
    create(server)
    assert complaint in last_said(server) and Path("w.lua").read_text() == GOOD and not Path("escaped").exists()


def test_repairs_are_bounded_and_a_failure_leaves_the_file(server):
    Path("w.lua").write_text("mine")
    assert "already exists" in create(server, run=fails) and not server.requests
    server.script = ["not Lua"] * 9
    assert "no world that runs" in create(server, "--force", run=fails)
    assert len(server.requests) == 3 and files() == ["w.lua"] and Path("w.lua").read_text() == "mine"


def test_a_world_that_runs_but_is_not_won_says_so(server):
    server.script = [fenced(GOOD.replace("spawn(", "-- spawn("))] * 3
    assert "No winning walkthrough was found" in create(server) and files() == ["w.lua"]


def test_a_plan_that_ignores_its_schema_is_repaired_and_a_fenced_one_is_read(server):
    plans = ({"Reach the flag.": calls, "place": "snow", "title": "Flag"} for calls in ("os.exit()", "reach(flag)"))
    server.script = [f"```json\n{json.dumps(turn)}\n```" for turn in plans]
    printed = create(server, "--write", "plan")
    assert "is not allowed" in printed and "The bot won it" in printed


def test_claims_that_fail_go_back_those_that_hold_are_kept_and_the_rest_are_named(server):
    claims = 'local function go() press "w 2" end\nscenario("it wins", function() go() expect(outcome(), "win") end)\n'
    claims += 'scenario("it has a moat", function() expect(find "moat") end)'
    server.script = [fenced(GOOD) + "\n" + fenced(claims)] * 3
    assert "Not so when it was played: it has a moat." in create(server) and "it has a moat" in last_said(server)
    assert succeeds("test", "w.lua").endswith("2 passed, 0 failed\n") and "moat" not in Path("w.test.lua").read_text()

    server.script = [replacement("y = 6", "y = -6")]
    printed = succeeds("edit", "w.lua", "Behind me.", "--yes", "--endpoint", server.url, "--model", "m")
    assert "these of w.test.lua fail: it wins" in printed

    Path("w.test.lua").write_text("-- mine")
    server.script = [fenced(GOOD)]
    assert "is your own" in create(server, "--force") and Path("w.test.lua").read_text() == "-- mine"


def test_a_model_that_says_it_cannot_is_heard_and_nothing_is_written(server):
    server.script = ["CANNOT: a tax return is no game."]
    assert "a tax return is no game" in create(server, run=fails) and files() == []


@pytest.mark.parametrize(
    ("fault", "message"),
    [(401, "BOXDREAM_API_KEY"), (429, "busy"), (302, "302"), (b"<html>", "compatible"), (b"{}", "compatible")],
)
def test_a_servers_fault_is_one_message_without_the_key(server, monkeypatch, fault, message):
    monkeypatch.setenv("BOXDREAM_API_KEY", KEY)
    server.script = [fault] * 3
    printed = create(server, run=fails)
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert message in printed and KEY not in printed and files() == []


def test_a_key_that_comes_back_in_an_answer_reaches_no_file(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = [fenced(f"-- {KEY}\n{GOOD}")]
    create(server)
    assert Path("w.lua").read_text() == f"-- [key]\n{GOOD}"


def test_openais_key_is_not_for_other_hosts(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    addresses = "https://api.openai.com", "http://api.openai.com", "https://api.openai.com.example", "https://a.example"
    keys = [connection.Connection(address).client.api_key for address in addresses]  # making one sends nothing
    assert keys == [KEY, "none", "none", "none"]


def test_a_timeout_and_a_model_that_cannot_see(server, monkeypatch):
    monkeypatch.setattr(connection, "TIMEOUT", 0.2)
    monkeypatch.setattr(connection, "RETRIES", 0)
    server.script, told = [None, 400, "fine"], []
    model, asked = Endpoint(server.url, "m", told.append), [Message("user", "look", b"png")]
    with pytest.raises(UserError, match="did not answer within"):
        model.answer(asked)
    assert last_said(server)[0]["image_url"]["url"] == "data:image/png;base64,cG5n"
    assert model.answer(asked) == "fine" and last_said(server) == "look" and "refused the picture" in told[0]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_edit_leaves_the_file(server, how):
    Path("w.lua").write_text(GOOD)
    server.script = [None]
    command = [*BOXDREAM, "edit", "w.lua", "More.", "--yes", "--endpoint", server.url, "--model", "m"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        eventually(lambda: server.requests)
        process.send_signal(how)
        assert process.wait(30) != 0 and "Traceback" not in process.stderr.read()
    assert files() == ["w.lua"] and Path("w.lua").read_text() == GOOD


def test_a_file_saved_while_the_model_works_is_kept(server):
    Path("w.lua").write_text(GOOD)

    def late():
        Path("w.lua").write_text(GOOD + "-- mine")
        time.sleep(0.05)
        return replacement("y = 6", "y = 9")

    server.script = [late]
    assert "was saved while" in fails("edit", "w.lua", "Farther.", "--yes", "--endpoint", server.url, "--model", "m")
    assert Path("w.lua").read_text().endswith("-- mine")


def test_an_edit_that_misses_is_repaired_shown_asked_for_and_undone(server):
    stored = BOM_UTF8 + GOOD.replace("\n", "\r\n").encode()
    Path("w.lua").write_bytes(stored)
    Path("w.keys").write_text("w 2")
    command = "edit", "w.lua", "Put the flag behind me.", "--endpoint", server.url, "--model", "m"
    server.script = [replacement("spawn", "x"), *[fenced(replacement("y = 6", "y = -6"))] * 3]
    printed = succeeds(*command, input="n\n")
    assert "occurs 2 times" in last_said(server) and '+  spawn("flag", { y = -6 })' in printed
    assert "Apply this?" in fails(*command) and Path("w.lua").read_bytes() == stored

    assert "w.bot.keys" in succeeds(*command, "--yes")
    assert Path("w.lua").read_bytes() == stored.replace(b"y = 6", b"y = -6") and Path("w.keys").read_text() == "w 2"
    succeeds("edit", "w.lua", "--undo")
    assert Path("w.lua").read_bytes() == stored and not Path("w.bot.keys").exists()
