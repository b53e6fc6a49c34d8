"""From plans to Lua. The plans here are our own, since this is a test of what is done with them."""

import re

import pytest
from helpers import play
from hypothesis import given, settings
from hypothesis import strategies as st
from planned import broken_claims, drafted

from boxdream.agents.author.plan.phrases import call, read
from boxdream.agents.author.plan.places import PLACES
from boxdream.agents.author.proof import prove
from boxdream.engine.rules import Rules
from boxdream.engine.world import World

GAMES = {
    "doors": "maze(); reach(exit); needs(door, key); needs(gate, lever); there(3, spikes); hurts(spikes, 2)",
    "quest giver": "talk(monk); gives(monk, scroll); bring(scroll, king); drops(imp, 2, fang); bring(4, fang, monk)",
    "shop and boss": "buy(axe, 3, gem, farmer); defeat(yeti); boss(yeti); needs(yeti, axe); hp(yeti, 12); time_limit(90)",
    "levels": "collect(2, frog); flees(frog); reach(portal); level(cave); collect(3, frog); then(); defeat(demon)",
    "errands": "bring(2, egg, monk); bring(apple, monk)",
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
        ("buy(axe, 2, gem, man); defeat(imp); use(axe)", "collect gem; buy axe; defeat imp"),
        ("use(lever); reach(flag); there(gate)", "use lever; use gate; reach flag"),
        (
            "talk(man); defeat(imp); gives(man, key); use(chest)",
            "talk man; defeat imp; talk man; collect key; use chest",
        ),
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


def test_what_appears_in_its_turn_cannot_be_had_sooner():
    statements = [*read("defeat(2, barrel)"), call("hidden", thing="gem"), *read("collect(gem)")]
    draft = drafted(statements)
    assert "the gem appears only in its turn" in [claim.name for claim in draft.claims] and broken_claims(draft) == []
    assert "appears" in " ".join(broken_claims(draft, draft.source.replace('state = "hidden"', 'state = "there"')))
