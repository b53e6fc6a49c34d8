"""What particular servers need, from mocks on loopback that follow Ollama's source and OpenAI's documented limits."""

import json

import pytest
from scripted import GOOD, fenced, replacement

from boxdream.agents.author.chat import BadReply, Message
from boxdream.agents.author.endpoint import Endpoint
from boxdream.agents.author.freehand import Freehand
from boxdream.errors import UserError

SCHEMA, ASKED = {"type": "object"}, [Message("user", "A plan, please.")]
SECRETS = {name: f"secret-{name}" for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY")}
SECRETS["OPENAI_CUSTOM_HEADERS"] = "X-Team: secret-team\nAuthorization: Bearer secret-token\nUser-Agent: secret-agent"


def as_ollama(server, answer, bytes_a_token=3.5, longest=32768, thinking=0):
    """Returns what the model gets to read of each conversation."""
    read = []

    def step():
        request, native = server.requests[-1], server.paths[-1] == "/api/chat"
        options, texts = request["options"] if native else {}, [m["content"] for m in request["messages"]]
        context = min(options.get("num_ctx", 4096), longest)
        while (free := context - len("".join(texts)) / bytes_a_token) < 0:
            if native and request.get("truncate") is False:
                return 400, {"error": "the input length exceeds the context length"}
            texts = [texts[0], *texts[2:]] if len(texts) > 2 else ["".join(texts)[100:]]
        read.append("".join(texts))
        if min(free, options.get("num_predict", free)) < thinking:
            return 200, {"message": {"content": "", "thinking": "Hmm"}, "done_reason": "length"}
        return (200, {"message": {"content": answer}, "done_reason": "stop"}) if native else answer

    server.greeting, server.script = "Ollama is running", [step] * 9
    return read


@pytest.mark.parametrize("bytes_a_token", [3.5, 1])
def test_ollama_reads_all_of_an_edit_and_of_its_repair(server, bytes_a_token):
    read = as_ollama(server, replacement("y = 6", "y = 9"), bytes_a_token)
    writer = Freehand(Endpoint(server.url, "m", print), "Farther, please.", GOOD + "-- A remark.\n" * 500, print)
    assert "y = 9" in writer.write(None).source and "y = 9" in writer.write("Not far enough.").source
    assert len(read) == 2 and all("# World reference" in text and "Farther, please." in text for text in read)


def test_a_model_too_short_for_the_conversation_is_named(server):
    as_ollama(server, fenced(GOOD), longest=2048)
    with pytest.raises(UserError, match="tiny cannot hold this conversation"):
        Freehand(Endpoint(server.url, "tiny", print), "Coins.", None, print).write(None)


@pytest.mark.parametrize("schema", [SCHEMA, None])
def test_a_model_in_ollama_is_given_room_to_think(server, monkeypatch, schema):
    monkeypatch.setenv("BOXDREAM_API_KEY", "for-a-proxy")
    as_ollama(server, "{}", thinking=12000)
    assert Endpoint(server.url, "m", print).answer([ASKED[0]._replace(picture=b"png")], schema) == "{}"
    assert server.requests[-1].get("format") == schema and server.requests[-1]["messages"][0]["images"] == ["cG5n"]
    assert {headers["Authorization"] for headers in server.headers} == {"Bearer for-a-proxy"}


@pytest.mark.parametrize("refuses_temperature", [True, False])
def test_a_reasoning_model_answers_keeps_its_picture_and_is_learned_once(server, refuses_temperature):
    def step():
        request = server.requests[-1]
        if refuses_temperature and request.get("temperature", 1) != 1:
            return 400, {"error": {"message": "Only 1 is supported.", "param": "temperature"}}
        if request.get("max_completion_tokens", 10**5) < 5000:
            choice = {"message": {"content": '{"a'}, "finish_reason": "length"}
            return 200, {"choices": [choice], "usage": {"completion_tokens_details": {"reasoning_tokens": 1998}}}
        return "{}"

    server.script, told = [step] * 9, []
    model = Endpoint(server.url, "m", told.append)
    assert [model.answer([ASKED[0]._replace(picture=b"png")], SCHEMA) for _ in range(2)] == ["{}"] * 2
    assert len(server.requests) == 3 and not told and "image_url" in json.dumps(server.requests[-1])


def test_a_model_that_rambles_stays_capped_and_greedy(server):
    server.script = [{"content": "{" + " " * 9000, "finish_reason": "length"}, "{}"]
    model = Endpoint(server.url, "m", print)
    with pytest.raises(BadReply, match="cut off"):
        model.answer(ASKED, SCHEMA)
    model.answer(ASKED, SCHEMA)
    assert [(request["max_completion_tokens"], request["temperature"]) for request in server.requests] == [
        (3000, 0)
    ] * 2


def test_openais_settings_go_only_to_the_server_that_they_are_for(server, monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    server.script = ["fine"] * 2
    Endpoint(server.url, "m", print).answer(ASKED)
    assert server.headers and "secret" not in "".join(map(str, server.headers))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    Endpoint(server.url, "m", print).answer(ASKED)
    assert all(secret in str(server.headers[-1]) for secret in ("ORG_ID", "PROJECT_ID", "secret-team"))
