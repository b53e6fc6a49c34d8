import json
import re
from pathlib import Path

import pytest
from helpers import HERO, cli
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import fails, succeeds
from quests import QUESTS, quest

from boxdream.agents.bot import find_walkthrough, search
from boxdream.engine.inputs import Input, parse_inputs
from boxdream.engine.rules import Rules
from boxdream.engine.sandbox import RuleError
from boxdream.worlds import shipped

GOAL = 'kind "goal" { on_touch = function(_, who) if who.player then win() end end }\n'


def world(kinds, legend, *rows):
    listed = ", ".join(f'"{row}"' for row in rows)
    walls = 'kind "stone" { look = "wall", size = {2, 2, 3}, solid = true }'
    return f'{HERO}{GOAL}{walls} {kinds} map {{ cell = 2, legend = {{ ["#"] = "stone", ["@"] = "hero", G = "goal", {legend} }}, {listed} }}'


WINNABLE = {
    "round a trap": world(
        'kind "trap" { size = {2, 2, 0.1}, on_touch = function(_, who) if who.player then lose() end end }',
        'x = "trap"',
        "..G..",
        ".xxx.",
        "..@..",
    ),
    "levers in order": world(
        """kind "lever" { solid = true, on_use = function(self)
          game.pulled = (game.pulled or "") .. self.name
          if game.pulled == "cab" then win() elseif #game.pulled == 3 then lose() end end }""",
        'a = {"lever", name = "a"}, b = {"lever", name = "b"}, c = {"lever", name = "c"}',
        "a.b...c",
        "@......",
    ),
    "outrun a hunter": world(
        """kind "hunter" { speed = 2, on_tick = function(self) self:go_to(player) end, on_touch = function(_, who) if who.player then lose() end end }
        function tick() if time > 25 then win() end end""",
        'h = "hunter"',
        *["#########", "#h......#", *["#.......#"] * 4, "#...@...#", "#########"],
    ),
    "a teleporter": world(
        'kind "pad" { on_touch = function(_, who) who.x = 20 end }',
        'p = "pad"',
        *["##############", "#@.p#####...G#", "##############"],
    ),
    "an action of the world's own": world(
        'kind "well" {} action "wish" { key = "q", allowed = function(who) return who:distance(find "well") < 2 end, run = function() win() end }',
        'w = "well"',
        "@.....w",
    ),
    "a question with one right answer": world(
        """kind "sphinx" { solid = true, on_use = function() ask("Which?", { "A", "B", "C" }, "answer") end }
        on("answer", function(answer) if answer.text == "C" then win() else lose() end end)""",
        's = "sphinx"',
        "@..s",
    ),
    "from above": world(
        'camera { view = "top" } kind "well" { solid = true, on_use = function() win() end }',
        'w = "well"',
        *[".#.", "@#w", "..."],
    ),
    "from the side, over a kerb": world(
        'camera { view = "side" } kind "kerb" { size = {1, 40, 0.4}, solid = true }', 'k = "kerb"', "G.k.@"
    ),
    "over a strip of lava": world(
        'kind "lava" { size = {2, 1, 0.1}, on_touch = function(_, who) if who.player then lose() end end }',
        'x = "lava"',
        *["#####", "#.G.#", "#xxx#", "#...#", "#.@.#", "#####"],
    ),
    "a follower that a bell calls from afar": world(
        """kind "bell" { on_use = function() find("cat").called = true end } kind "hut" { size = {2, 2, 2} }
        kind "cat" { speed = 3, on_tick = function(self)
          if self.called and self:distance(player) > 1.5 then self:go_to(player) end
          if self:distance(find "hut") < 2 then win() end
        end }""",
        'b = "bell", c = "cat", h = "hut"',
        *["c.........", "#########.", "h..b.@...."],
    ),
    "a gap, a ferry and a spring": """world { ground = false } camera { view = "side" }
        kind "hero" { player = true, solid = true, speed = 6 }
        kind "turf" { size = {2, 3, 1}, z = -1, solid = true } kind "cliff" { size = {2, 3, 3}, solid = true }
        kind "ferry" { size = {3, 3, 0.4}, z = -0.4, solid = true, on_tick = function(self) self:set_velocity(3 * math.sin(time), 0, 0) end }
        kind "spring" { size = {1, 1, 0.5}, on_touch = function(_, who) who:set_velocity(0, 0, 13) end }
        kind "flag" { on_touch = function() win() end }
        map { cell = 2, legend = { ["@"] = "hero", S = "spring", H = "cliff", F = "flag" }, "@..............S.H..F" }
        map { cell = 2, legend = { ["="] = "turf", ["-"] = "ferry" }, "===.===.-....========" }""",
    "a gun to aim up and to reload": world(
        """local shots = 2
        kind "bat" { hp = 5, z = 4, solid = true, on_death = function() win() end }
        action "fire" { key = "g", allowed = function() return shots > 0 end, run = function(who)
          shots = shots - 1 if who:raycast(30) then who:raycast(30):hurt(1) end end }
        action "reload" { key = "r", run = function() shots = 2 end }""",
        'b = "bat"',
        *["b#.", ".#.", "..@"],
    ),
    "saving up, day by day": world(
        """kind "bed" { solid = true, on_use = function() game.day = game.day + 1 end }
        kind "mine" { solid = true, on_use = function(self)
          if self.dug ~= game.day then self.dug, game.gold = game.day, game.gold + 5 end end }
        kind "agent" { solid = true, on_use = function() ask("Well?", { "Chat", "The deed, for 70", "Leave" }, "deal") end }
        on("deal", function(answer) if answer.choice == 2 and game.gold >= 70 then win() end end)
        function start() game.day, game.gold = 1, 0 end""",
        'b = "bed", m = "mine", a = "agent"',
        *["b.m.a", "..@.."],
    ),
}
QUICK = ("keep", "race", "crates")  # `boxdream bench bot` plays the rest


@pytest.mark.parametrize("name", WINNABLE)
def test_what_the_bot_finds_wins_as_an_inputs_file(name):
    Path("w.lua").write_text(WINNABLE[name])
    found = find_walkthrough(Rules.read(Path("w.lua")))
    assert found.walkthrough, found.account
    Path("w.keys").write_text(found.walkthrough)
    assert f"Tick {found.ticks}: win" in succeeds("run", "w.lua", "--inputs", "w.keys")


@pytest.mark.parametrize("name", [*QUESTS, *QUICK])
def test_it_wins_each_sort_of_quest_and_the_quick_shipped_worlds(name):
    rules = Rules("w.lua", quest(name)) if name in QUESTS else Rules.read(shipped()[name])
    found = find_walkthrough(rules)
    assert found.walkthrough, found.account
    assert len(parse_inputs(found.walkthrough)) == found.ticks


def test_steps_that_do_not_win_from_the_start_are_not_believed(monkeypatch):
    monkeypatch.setattr(search, "_lines", lambda steps: ["wait 1\n"])
    found = find_walkthrough(Rules("w.lua", world("", "", "@.G")))
    assert found.walkthrough is None and "did not win again" in found.account


@given(st.lists(st.tuples(st.sampled_from(["wait", "w", "s+a", "w+space", "s+f", "e", "click"]), st.integers(1, 400))))
@settings(max_examples=40)
def test_the_written_steps_are_the_ticks_that_were_played(steps):
    played = []
    for text, ticks in steps:
        first, held = Input.chord("" if text == "wait" else text)
        played += [first] + [held] * (ticks - 1)
    assert list(parse_inputs("".join(search._lines(steps)))) == played


def test_with_nothing_left_to_try_it_stops_and_says_how_far_it_came():
    rules = """kind "coin" { on_touch = function(self) game.coins = 1 self:remove() end }
        kind "trap" { on_touch = function() lose "Snap." end }
        function hud() return "COINS " .. (game.coins or 0) .. "/2" end"""
    found = find_walkthrough(Rules("w.lua", world(rules, 'o = "coin", x = "trap"', "#######", "#o@x#G#", "#######")))
    assert found.walkthrough is None
    assert all(part in found.account for part in ("got to: coin", "no way to: goal", "COINS 1/2", 'lost with "Snap."'))
    assert int(re.search(r"in (\d+) s of play", found.account)[1]) < 30


def test_the_bench_tells_a_win_from_none():
    Path("won.lua").write_text(world("", "", "@..G"))
    Path("shut.lua").write_text(world("", "", "#####", "#@#G#", "#####"))
    rows = json.loads(succeeds("bench", "bot", "--world", "won", "--world", "shut", "--json"))
    assert [row["won"] for row in rows.values()] == [True, False]
    assert rows["won"]["game_seconds"] == pytest.approx(5.4 / 4, abs=0.1)


def test_a_failing_rule_is_raised():
    with pytest.raises(RuleError, match="oops"):
        find_walkthrough(
            Rules("w.lua", world('kind "mine" { on_use = function() error "oops" end }', 'm = "mine"', "@.m"))
        )


def test_the_command_saves_its_steps_but_never_over_an_authors():
    Path("w.lua").write_text(world("", "", "@..G"))
    assert "w.keys" in succeeds("test", "w.lua", "--bot")
    assert succeeds("test", "w.lua").endswith("1 passed, 0 failed\n")
    Path("w.keys").write_text("d 2")
    assert "w.bot.keys" in succeeds("test", "w.lua", "--bot") and Path("w.keys").read_text() == "d 2"

    Path("none.lua").write_text("")
    assert "empty" in fails("test", "none.lua", "--bot")
    Path("none.lua").write_text(HERO)
    done = cli("test", "none.lua", "--bot")
    assert done.returncode == 1 and "There is no player" in done.stdout
