"""From plans to Lua. The plans here are our own, since this is a test of what is done with them."""

import re

import pytest
from helpers import play
from hypothesis import given, settings
from hypothesis import strategies as st
from planned import broken_claims, drafted, edited, outline_of

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.plan.places import PLACES
from boxdream.agents.author.proof import prove
from boxdream.agents.author.writing.keeping import keep_authors_lines
from boxdream.bench.cases import BASES
from boxdream.engine.rules import Rules
from boxdream.engine.world import World

KEEP, STARTER, ORCHARD = (BASES[name].read_text() for name in ("keep", "starter", "orchard"))
GAMES = {
    "doors": "maze(); reach(exit); needs(door, key); needs(gate, lever); there(3, spikes); hurts(spikes, 2)",
    "quest giver": "talk(monk); gives(monk, scroll); bring(scroll, king); drops(imp, 2, fang); bring(4, fang, monk)",
    "shop and boss": "buy(axe, 3, gem, farmer); defeat(yeti); boss(yeti); needs(yeti, axe); hp(yeti, 12); time_limit(90)",
    "levels": "collect(2, frog); flees(frog); reach(portal); level(cave); collect(3, frog); then(); defeat(demon)",
    "vehicle": "collect(fuel can); drive(tractor, barn); talk(farmer)",
    "escort": "lead(2, sheep, hut); chases(wolf); deadly(wolf)",
    "order": "use(red bell); use(green bell); use(blue bell); wrong_order_loses()",
    "push and climb": "push(crate, button); climb(cheese)",
    "score": "score(20); worth(star, 5); there(2, bread); heals(bread, 3)",
    "defence": "defeat(2, orc); attacks(orc, well); survive(5)",
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "place"), list(zip(GAMES, list(PLACES)[::2], strict=False)))
def test_each_sort_of_game_keeps_its_claims_and_is_won(name, place):
    draft = drafted(GAMES[name], place=place)
    assert len(draft.claims) > 1 and broken_claims(draft) == []
    proven = prove(Rules("w.lua", draft.source))
    assert proven.walkthrough, proven.account


@pytest.mark.parametrize(
    ("old", "new", "noticed"),
    [
        ("COIN_NEEDED = 3", "COIN_NEEDED = 2", "collect the coins (2 of 3)"),
        (', after = { "collect coin" }', "", "only at the end"),
        ("COIN_NEEDED = 3", "COIN_NEEDED = 4", "every step, in order, wins"),
        ("TIME_LIMIT = 9", "TIME_LIMIT = 19", "time runs out"),
        ("if who.player then lose", "if who.player then say", "touching the mine loses"),
    ],
)
def test_a_claim_fails_when_the_world_drops_its_condition(old, new, noticed):
    draft = drafted("collect(3, coin); reach(flag); deadly(mine); time_limit(9)")
    assert old in draft.source and noticed in " ".join(broken_claims(draft, draft.source.replace(old, new)))


@pytest.mark.parametrize(
    ("calls", "deeds"),
    [
        ("reach(exit); needs(exit, 2, map)", "collect map; reach exit"),
        ("collect(crown); needs(door, button)", "use button; use door; collect crown"),
        ("bring(3, egg, witch); talk(witch)", "collect egg; bring egg to witch"),
        ("talk(dog); lead(dog, hut); reach(hut)", "talk dog; lead dog"),
        ("collect(key); drops(guard, key)", "defeat guard; collect key"),
        ("collect(sword); sells(sword, 2, coin, smith)", "collect coin; buy sword"),
    ],
)
def test_a_quest_has_the_steps_that_its_plan_takes_for_granted(calls, deeds):
    assert "; ".join(re.findall(r'\{ deed = "(.+?)"', drafted(calls).source)) == deeds


def test_two_requests_give_two_places_and_one_gives_one():
    first, again, second = (drafted("collect(gem)", request).source for request in ("Get it.", "Get it.", "Take it."))
    assert first == again and re.findall(r'^  ".*",$', first, re.M) != re.findall(r'^  ".*",$', second, re.M)


@given(st.text(st.characters(codec="utf-8", exclude_characters='";\\\n\r()'), min_size=1, max_size=30))
@settings(max_examples=12)
def test_users_text_stays_text(message):
    source = drafted(f"reach(flag); when press(q) then say({message})", "]] a\rwin -- \\").source
    with World(Rules("w.lua", source)) as world:
        state = play(world, "q").state
    assert (state.messages, state.outcome) == ([message], "")


def test_a_change_touches_only_its_own_bytes():
    wanted = KEEP.replace("damage = 1, speed = 2 }", "damage = 1, speed = 3 }")
    result = edited(KEEP, "multiply(guards, speed, 1.5); time(night)")
    assert result == wanted.replace("cell = 2 }", 'cell = 2, time_of_day = "night" }')
    assert edited(ORCHARD, "collect(6, plum); time_limit(9)") == ORCHARD.replace("D = 4", "D = 6").replace(
        "= 60", "= 9"
    )


def test_a_rule_joins_a_hook_that_a_function_made_or_that_returns_early(lua):
    source = edited(KEEP, "when hit(guard) then score(1); when touch(coin) then score(10)")
    world = lua(
        source
        + 'action "go" { key = "g", run = function(who) local g = find "guard" who.x, who.y, who.yaw = g.x - 1.5, g.y, -90 end }'
    )
    play(world, "d 1; g; f")
    guards = [entity.fields["hp"] for entity in world.state.entities.values() if entity.fields["kind"] == "guard"]
    assert (world.state.game["score"], world.state.game["coins"], guards) == (11, 1, [2, 3])
    assert "Score 11" in world.state.hud and "COINS 1" in world.state.hud


def test_what_an_edit_adds_appears_in_a_running_world(lua):
    world = play(lua(STARTER), "wait 0.5")
    world.reload(Rules("w.lua", edited(STARTER, "there(5, coin); remove(monster); add(2, imp)")))
    counts = type(outline_of(STARTER)).of("", play(world, "wait 0.1").state).counts
    assert (counts["coin"], counts["monster"], counts["imp"]) == (5, 0, 2)


def test_what_code_makes_is_thinned_out_and_scaled_without_losing_a_line(lua):
    by_code = 'local S = 0.5\nkind "hero" { player = true }\nkind "coin" { size = { S, S, S } }\nfunction start()\n  spawn "hero"\n  spawn("coin", { y = 3 }) -- mine\n  spawn("coin", { y = 6 })\nend\n'
    source = edited(by_code, "there(1, coin); multiply(coin, size, 3)")
    coins = [box for box in play(lua(source), "wait 0.1").state.scene().boxes if box.look == "coin"]
    assert [tuple(box.size) for box in coins] == [(1.5, 1.5, 1.5)] and keep_authors_lines(by_code, source) == source


def test_deleting_a_rule_takes_its_constant_and_its_line_of_the_hud(lua):
    for world in (ORCHARD, drafted("collect(gem); deadly(mine); time_limit(60)").source):
        source = edited(world, "delete_rule(2)")
        assert "TIME" not in source and len(re.findall("-- When", source)) == 1
        assert play(lua(source), "wait 61").state.outcome == ""


def test_an_authors_own_comment_is_no_rule_and_an_authors_own_function_is_no_helper():
    own = STARTER.replace("    if not find", "    -- When all are gone: the end\n    if not find")
    assert "rule" not in outline_of(own).describe()
    with pytest.raises(Impossible, match="a function called wander"):
        edited(f"local function wander() end\n{STARTER}", "add(cow); wanders(cow)")


def test_what_a_model_would_drop_stays_as_a_comment():
    before = 'local SPEED = 2 -- tuned by hand\n-- The guards.\nspawn("guard", { x = 1 })\nmap {\n  "G.G",\n}\n'
    kept = '-- tuned by hand\n-- The guards.\n-- spawn("guard", { x = 1 })\nlocal SPEED = 4\nmap {\n  "...",\n}\n'
    assert keep_authors_lines(before, 'local SPEED = 4\nmap {\n  "...",\n}\n') == kept
