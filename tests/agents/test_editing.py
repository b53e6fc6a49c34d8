"""Changing worlds that exist. The plans here are our own, since this is a test of what is done with them."""

import re

import pytest
from helpers import play
from hypothesis import given
from hypothesis import strategies as st
from planned import drafted, edited, outline_of

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.editing.amounts import amounts_in, changed
from boxdream.agents.author.editing.form import Part
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.editing.passages import written_rules
from boxdream.agents.author.editing.reading import gaps_in
from boxdream.agents.author.plan.phrases import read
from boxdream.agents.author.proof import failing
from boxdream.agents.author.writing.claims import Claim, as_scenarios
from boxdream.agents.author.writing.keeping import keep_authors_lines
from boxdream.agents.author.writing.source import Source
from boxdream.bench.cases import BASES
from boxdream.engine.rules import Rules

KEEP, STARTER, ORCHARD = (BASES[name].read_text() for name in ("keep", "starter", "orchard"))
WON, PLAYING, COINS = 'expect(outcome(), "win")', "expect(outcome(), nil)", 'each("coin", 3, touch)'


@pytest.mark.parametrize(
    ("part", "amounts"),
    [
        ("twice as slow", ["x0.5"]),
        ("50% faster", ["x1.5"]),
        ("cut it by 2", ["-2"]),
        ("30 seconds more", ["+30"]),
        ("from 3 to 5.5, not 4", ["5.5"]),
        ("it is too fast", ["x0.5"]),
        ("let it stand still", ["0"]),
    ],
)
def test_an_amount_is_read_from_the_words(part, amounts):
    assert amounts_in(part) == amounts


@given(st.integers(1, 999), st.sampled_from(["x0.5", "x0.01", "x1.5", "+2"]))
def test_a_count_stays_whole_and_does_not_vanish(old, amount):
    assert (new := changed(old, amount, "LAPS")) == int(new) > 0


@pytest.mark.parametrize(
    ("part", "right", "wrong"),
    [
        (
            "The ogre should only take 1 hit point.",
            "set(ogre, damage, 1)",
            ["set(ogre, hp, 1)", "set(guard, damage, 1)"],
        ),
        ("Say “Mine” when I get a coin.", "when touch(coin) then say(Mine)", ["when press(p) then say(Mine)"]),
        ("Leave the guards alone.", "none()", ["remove(guard)", "cannot()"]),
    ],
)
def test_a_part_may_change_only_what_it_speaks_of(part, right, wrong):
    pattern = Part(outline_of(KEEP), [part], 0).pattern
    assert [line for line in (right, *wrong) if re.fullmatch(pattern, line)] == [right]


def test_a_wish_that_a_plan_leaves_out_is_found_and_then_is_not():
    parts, given = [Part(outline_of(KEEP), [wish := "Make the ogre red and faster."], 0)], "color(ogre, red)"
    (gap,) = gaps_in({wish: read(given)}, parts)
    assert re.fullmatch(gap.pattern, missing := "set(ogre, speed, x1.5)")
    assert not gaps_in({wish: read(f"{given}; {missing}")}, parts)


@pytest.mark.parametrize(
    ("world", "calls", "new"),
    [
        ("holdout", "set(player, speed, x2)", 'player.speed = held "shift" and 16 or 10'),
        ("holdout", "heals(supplies, 50); set(player, bombs, 5)", r"who.hp \+ 50(.|\n)+MAGAZINE, 0, 5"),
        ("battle", "set(red, speed, x2)", "{ speed = 4.4 }"),
        ("race", "set(rival, speed, x0.5)", "best = TOP_SPEED.+\n.+best = 6.25"),
        ("village", "hurts(troll, 1)", r"damage = 1,(.|\n)+hurt\(self.damage or 2"),
        ("farm", "constant(MILK_PRICES, +2)", "milk = 10"),
        ("starter", "reword(1, Rich)", 'win "Rich"'),
    ],
)
def test_a_number_or_a_message_is_changed_wherever_its_author_put_it(world, calls, new):
    assert re.search(new, edited(BASES[world].read_text(), calls))


@pytest.mark.parametrize(
    ("world", "request_", "calls", "lines"),
    [
        (STARTER, "A flag wins too.", "reach(flag)", ['touch(find "flag")', WON]),
        (
            STARTER,
            "To win I must then reach a flag.",
            "reach(flag)",
            ['touch(find "flag")', COINS, PLAYING, 'touch(find "flag")', WON],
        ),
        (
            STARTER.replace('win "Every coin is yours."', "win()"),
            "Win by a flag instead.",
            "reach(flag)",
            [COINS, PLAYING, 'touch(find "flag")', WON],
        ),
        (STARTER, "", "hp(player, 3)", ['touch(find "monster")', PLAYING, "expect(player.hp, 2)"]),
        (
            KEEP,
            "",
            "needs(ogre, 2, coin)",
            [
                'defeat(find "ogre")',
                'expect(find("ogre").hp, 5)',
                COINS,
                'work(find "ogre", "f")',
                'expect(find("ogre").hp < 5)',
            ],
        ),
        (ORCHARD, "", "when touch(plum) then constant(TIME_LIMIT, +9)", ['touch(find "plum")', "away(65)", PLAYING]),
    ],
    ids=["another way", "more to do", "in its place", "lives", "barred", "each time"],
)
def test_an_edit_joins_the_rules_that_are_there(world, request_, calls, lines):
    scenario = as_scenarios([Claim("it", lines)])
    assert not failing(Rules("w.lua", edited(world, calls, request_)), scenario)


def test_an_edit_that_speaks_of_a_door_and_a_key_adds_no_way_to_win():
    assert "QUEST" not in edited(STARTER, "add(door); add(key); needs(door, key)")
    assert "QUEST" not in edited(KEEP, "color(door, red); color(key, blue); boss(ogre)")


def test_one_of_a_kind_is_not_changed_by_changing_them_all():
    with pytest.raises(Impossible, match="not only the green one"):
        edited(BASES["race"].read_text(), "remove(green car)")


def test_a_change_touches_only_its_own_bytes():
    wanted = KEEP.replace("damage = 1, speed = 2 }", "damage = 1, speed = 3 }")
    result = edited(KEEP, "set(guards, speed, x1.5); time(night)")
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
    counts = Outline("", play(world, "wait 0.1").state).counts
    assert (counts["coin"], counts["monster"], counts["imp"]) == (5, 0, 2)


def test_what_code_makes_is_thinned_out_and_scaled_without_losing_a_line(lua):
    by_code = 'local S = 0.5\nkind "hero" { player = true }\nkind "coin" { size = { S, S, S } }\nfunction start()\n  spawn "hero"\n  spawn("coin", { y = 3 }) -- mine\n  spawn("coin", { y = 6 })\nend\n'
    source = edited(by_code, "there(1, coin); set(coin, size, x3)")
    coins = [box for box in play(lua(source), "wait 0.1").state.scene().boxes if box.look == "coin"]
    assert [tuple(box.size) for box in coins] == [(1.5, 1.5, 1.5)] and keep_authors_lines(by_code, source) == source


def test_deleting_a_rule_takes_its_constant_and_its_line_of_the_hud(lua):
    for world in (ORCHARD, drafted("collect(gem); deadly(mine); time_limit(60)").source):
        source = edited(world, "delete_rule(2)")
        assert "TIME" not in source and len(re.findall("-- When", source)) == 1
        assert play(lua(source), "wait 61").state.outcome == ""


def test_an_authors_own_comment_is_no_rule_and_an_authors_own_function_is_no_helper():
    own = STARTER.replace("    if not find", "    -- When all are gone: the end\n    if not find")
    assert not list(written_rules(Source(own)))
    with pytest.raises(Impossible, match="a function called wander"):
        edited(f"local function wander() end\n{STARTER}", "add(cow); wanders(cow)")


def test_what_a_model_would_drop_stays_as_a_comment():
    before = 'local SPEED = 2 -- tuned by hand\n-- The guards.\nspawn("guard", { x = 1 })\nmap {\n  "G.G",\n}\n'
    kept = '-- tuned by hand\n-- The guards.\n-- spawn("guard", { x = 1 })\nlocal SPEED = 4\nmap {\n  "...",\n}\n'
    assert keep_authors_lines(before, 'local SPEED = 4\nmap {\n  "...",\n}\n') == kept
