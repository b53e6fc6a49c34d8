"""The checks of `bench create` can fail, and can pass, and the benchmark counts what the commands write."""

import json
from pathlib import Path

import pytest
from helpers import HERO, ROOT, succeeds
from scripted import GOOD, fenced

from boxdream.bench.cases import BASES, cases
from boxdream.bench.create import bench_create, score_kept
from boxdream.engine.rules import Rules
from boxdream.errors import UserError
from boxdream.looks.lasting import LASTING
from boxdream.looks.library import library
from boxdream.looks.materials import MATERIALS

TEST, DEV = cases("test"), cases("dev")
STARTER = BASES["starter"].read_text()
VAULT = """
kind "hero" { player = true, solid = true }
kind "wall" { size = {2, 2, 3}, solid = true }
kind "redButton" { look = "button", on_use = function() game.pressed = true end }
kind "vault_door" { look = "door", size = {2, 0.3, 3}, solid = true, on_tick = function(self)
  if game.pressed then self:remove() end
end }
kind "crowns" { on_touch = function() after(1, "end") end }
on("end", function() win() end)
map {
  cell = 2, legend = { ["#"] = "wall", ["@"] = "hero", D = "vault_door", C = "crowns", B = "redButton" },
  "#####", "#.C.#", "##D##", "#...#", "#@.B#", "#####",
}
"""


def dev(start):
    return next(case for case in DEV if case.request.startswith(start))


def judge(case, source):
    return case.judge(Rules("world.lua", source))


def test_the_test_set_has_its_proportions():
    games, edits = [case for case in TEST if not case.base], [case for case in TEST if case.base]
    assert (len(games), sum(case.hard for case in games), sum(case.language != "en" for case in games)) == (60, 20, 20)
    assert (len(edits), sum(case.language != "en" for case in edits)) == (20, 5)


def test_the_model_is_shown_no_test_request():
    files = [*(ROOT / "boxdream" / "agents" / "author").rglob("*.*"), ROOT / "docs" / "reference.md"]
    shown = b"".join(path.read_bytes() for path in files) + "".join(case.request for case in DEV).encode()
    assert [case.name for case in TEST if case.request.encode() in shown] == []


def test_every_fitting_look_exists():
    listed = {name for case in TEST + DEV for names in (*case.looks.values(), case.grounds) for name in names}
    assert listed - {*library(), *LASTING, *MATERIALS} == set()


@pytest.mark.slow
def test_no_check_passes_where_nothing_was_done():
    idle = HERO + 'function start() spawn "hero" end'
    sample = [case._replace(scenarios=case.scenarios[:1]) for case in TEST[::8]]
    assert [case.name for case in sample if not judge(case, case.base.read_text() if case.base else idle).fault] == []


@pytest.mark.parametrize(("enough", "fault"), [(2, "a win came before the coin"), (3, None), (4, "gives no ending")])
def test_three_coins_win_and_two_do_not(enough, fault):
    found = judge(dev("Collect three coins"), STARTER.replace('not find "coin"', f"game.coins == {enough}")).fault
    assert found.endswith(fault) if fault else found is None


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("", "", None),
        ("if game.pressed", "if time > 1", "the door opens too soon"),
        ("game.pressed = true", "", "the door stays shut"),
        ("##D##", "#.D##", "it can be won without all that was asked"),
    ],
)
def test_a_door_must_keep_the_player_from_what_is_behind_it(old, new, fault):
    assert judge(dev("A button opens"), VAULT.replace(old, new)) == (fault, {}, None)


@pytest.mark.parametrize(("look", "misfits"), [("golden keys", {}), ("pine", {"key": "pine"})])
def test_a_thing_that_comes_later_is_judged_by_what_it_is_drawn_as(look, misfits):
    source = f"""{HERO} kind "key" {{ look = "{look}", on_touch = function() win() end }}
    kind "guard" {{ look = "soldier", on_hit = function(self) spawn("key", self) self:remove() end }}
    function start() spawn "hero" spawn("guard", {{ y = 6 }}) end"""
    assert judge(dev("A guard carries"), source) == (None, misfits, None)


@pytest.mark.parametrize(("setting", "wrong"), [('palette = "snow"', None), ('ground = "sand"', "sand")])
def test_a_missing_thing_does_not_fit_and_a_place_is_judged_by_its_ground(setting, wrong):
    verdict = judge(dev("在雪地里"), f"world {{ {setting} }}\n{GOOD}")
    assert verdict == ("there is no tent, or too few", {"tent": "nothing"}, wrong)


@pytest.mark.slow
def test_two_checkouts_are_run_and_what_they_wrote_can_be_scored_again(server):
    other = Path("other", "boxdream")
    (other / "app").mkdir(parents=True)
    (other / "__init__.py").touch()
    (other / "__main__.py").write_text(f"import sys\nopen(sys.argv[-3], 'w', encoding='utf-8').write({GOOD!r})")
    shells = GOOD.replace('spawn("flag", { y = 6 })', 'for y = 1, 8 do spawn("flag", { y = 2 * y }) end')
    shells = shells.replace("function() win()", 'function(self) self:remove() return find "flag" or win()')
    server.script += [fenced(GOOD), fenced(shells.replace("flag", "shell"))]
    sample = ["bench", "create", "--split", "dev", "--every", "1000", "--json"]
    ran = succeeds(*sample, "--endpoint", server.url, "--model", "any", "--against", "other", "--out", "kept")
    results = json.loads(ran)
    theirs, ratio, seconds = results.pop("against"), results.pop("time_ratio"), results.pop("median_seconds")
    assert (results["easy"], theirs["easy"]) == ({"as_asked": 1, "of": 1}, {"as_asked": 0, "of": 1})
    assert (results["worlds"]["won"], theirs["worlds"]) == (1, {"written": 1, "won": 0, "of": 1})
    assert ratio == {"create": seconds["create"] / theirs["median_seconds"]["create"]}
    assert score_kept(DEV[:1], Path("kept")) == results


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(UserError, match="holds no worlds"):
        score_kept(DEV, tmp_path)
    with pytest.raises(UserError, match="not a checkout"):
        bench_create(DEV, [], None, tmp_path)
