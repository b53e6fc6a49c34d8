"""What the planner asks of a model, and what it does with the answers."""

import json
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from planned import Scripted, outline_of

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.jobs import create_world
from boxdream.agents.author.plan.phrases import NAME
from boxdream.agents.author.planner import EditPlanner, WorldPlanner
from boxdream.agents.author.writing.claims import as_scenarios
from boxdream.agents.author.writing.keeping import keep_authors_lines
from boxdream.agents.author.writing.source import Source
from boxdream.bench.cases import BASES
from boxdream.engine.check import check
from boxdream.engine.rules import Rules
from boxdream.errors import UserError

AWKWARD = "bat|bats|coin|red coin|player|wall|end|door|lava|car|chest"  # all of them within NAME
BY_CODE = """
local SIDE = 0.5
for _, name in ipairs { "knight", "ghost" } do kind(name, { player = name == "knight" }) end
kind "coin" { size = { SIDE, SIDE, SIDE } }
function start()
  spawn "knight"
  spawn("ghost", { x = 5 })
  for i = 1, 3 do spawn("coin", { y = 3 * i }) end
end
"""
EVERY_CUE = "Each 2 seconds, 3 keep trading points."  # short, so any name may be used
EDITS = [
    "Add 2 more red coins that hurt me, and I need 3 of them until I win instead.",
    "When I kill each enemy it should drop a key, heal me, say “Hi” and make the monster twice as fast or 5 bigger.",
    "Remove the wall, call the door “]] x” and give me 3 hit points without damage, as it must follow or look like a bat.",
]
SOURCES = {"by code": BY_CODE, "bare": 'kind "hero" { player = true } function start() spawn "hero" end'}
SOURCES |= {name: path.read_text() for name, path in BASES.items()}
few = settings(max_examples=20, phases=[Phase.generate])


class Babbler:
    """It says anything that a schema allows. A number is one digit: which others a world takes is for its code to say."""

    def __init__(self, data):
        self.data = data

    def answer(self, messages, schema, warm):
        answer = {}
        for key, field in schema["properties"].items():
            pattern = field["pattern"].replace(NAME, AWKWARD).replace("[0-9]{0,3}", "")
            answer[key] = self.data.draw(st.from_regex(pattern, fullmatch=True, alphabet=st.characters(codec="utf-8")))
        return json.dumps({"answer": "a game"} if messages[0].task == "game" else answer)


@pytest.fixture(scope="module")
def outlines():
    return {name: outline_of(source) for name, source in SOURCES.items()}


def mistakes(source):
    return [finding.message for finding in check(Rules("w.lua", source)) if finding.is_error]


@pytest.mark.slow
@few
@given(st.data())
def test_every_plan_that_the_schemas_allow_is_a_clean_world_or_is_refused(data):
    try:
        draft = WorldPlanner(Babbler(data), EVERY_CUE, None, id).write(None)
    except Impossible as refusal:
        assert str(refusal).endswith((".", '"'))
    else:
        assert mistakes(draft.source) == [], draft.source
        assert not Source(as_scenarios(list(draft.claims))).root.has_error


@pytest.mark.slow
@few
@given(st.sampled_from(list(SOURCES)), st.sampled_from(EDITS), st.data())
def test_every_edit_that_the_schemas_allow_starts_and_drops_no_line(outlines, name, request_, data):
    try:
        source = EditPlanner(Babbler(data), request_, outlines[name], id).write(None).source
    except Impossible as refusal:
        assert str(refusal).endswith((".", '"'))
    else:
        assert outline_of(source).player == outlines[name].player
        assert keep_authors_lines(SOURCES[name], source) == source or name == "orchard"  # whose rules may be deleted


def test_a_model_can_write_only_the_requests_numbers_and_is_asked_again_for_one_that_it_drops():
    model = Scripted(["collect(3, coin)", "none()"], ["time_limit(120)"])
    draft = WorldPlanner(model, "Get three coins. You have two minutes.", None, id).write(None)
    (_, _, first), (_, again, _) = (asked for asked in model.asked if asked[0] == "create")
    allowed = first["properties"]["Get 3 coins."]["pattern"]
    assert re.search(allowed, "collect(3, coin)") and not re.search(allowed, "collect(4, coin)")
    assert "120" in again and "TIME_LIMIT = 120" in draft.source and not draft.undone


def test_an_edit_can_name_a_kind_that_is_no_english_word():
    outline = outline_of(SOURCES["bare"] + '\nkind "守卫" { speed = 1 }\nkind "Door_2" {}')
    model = Scripted(["set(守卫, speed, x2); color(Door_2, red)"])
    source = EditPlanner(model, "Make 守卫 twice as fast and Door_2 red.", outline, id).write(None).source
    assert "speed = 2" in source and '"Door_2" { color = "red" }' in source


def test_the_parts_that_are_not_done_are_named():
    model = Scripted(["collect(coin)", "cannot()", "none()"], ["cannot()"])
    draft = WorldPlanner(model, "Get a coin. Add voice chat. It has 7 moods.", None, id).write(None)
    assert draft.undone == ["Add voice chat.", "It has 7 moods."]


def test_messages_are_in_the_requests_language_and_its_own_words_are_kept():
    model = Scripted(["talk(monk); says(monk, Good day)"], language="French: The monk says “Good day”")
    source = WorldPlanner(model, 'Le moine dit "Bien le bonjour"', None, id).write(None).source
    assert all(f'"{said}' in source for said in ("A GAME", "TALK TO THE MONK", "YOU WIN!", "Bien le bonjour"))
    assert source.startswith("-- Le moine dit") and "Into French" in model.asked[-1][1]


@pytest.mark.parametrize(
    ("model", "request_", "why"),
    [
        (Scripted([], is_a_game=False), "What is 2 and 2?", "not a request for a game"),
        (Scripted([]), "?!", "not a request for a game"),
        (Scripted(["cannot()"]), "Chess, please.", 'cannot do this: "Chess, please."'),
        (Scripted(["collect(5, gem); there(3, gem)"]), "Get 5 of the 3 gems.", "needs 5 gems, and there are only 3"),
        (
            Scripted(["survive(60); time_limit(30)"]),
            "Last 60 s within 30 s.",
            "won after 60 seconds, and lost after 30",
        ),
        (Scripted(["collect(gem); deadly(gem)"]), "Take the gem that kills.", "lost by the same"),
        (Scripted(["needs(gem, door); needs(door, gem)"]), "The gem is behind its door.", "each need the other"),
        (Scripted(["collect(500, gem)"]), "Get 500 gems.", "a plan holds 100"),
    ],
)
def test_what_is_no_game_or_is_impossible_is_refused_with_the_reason(model, request_, why):
    with pytest.raises(UserError, match=re.escape(why)):
        create_world(model, "plan", request_, None, id)
