import pytest
from helpers import HERO, entity, game, play
from pytest import approx

from boxdream.scene import Pose


def test_a_tick_runs_in_the_documented_order(lua):
    world = lua(
        HERO
        + """
        kind "mat" { on_touch = function() print "touch" end, on_tick = function(self) print("on_tick", self.id) end }
        action "go" { key = "q", run = function() print "action" emit "late" end }
        on("late", function() print "event" end)
        on("timer", function() print "timer" end)
        function tick() print "tick" end
        function start() spawn "hero" spawn("mat", { y = 0.7 }) spawn("mat", { y = 50 }) after(0, "timer") end"""
    )
    play(world, "w+q")
    assert world.printed == ["action", "touch", "on_tick\t2", "on_tick\t3", "tick", "event", "timer"]


def test_axes_yaw_and_walking_speed(lua):
    world = lua(HERO + 'function start() spawn "hero" end')
    for steps, place in [("w 1", (0, 4)), ("d 0.5", (2, 4)), ("turn 90; w 1", (-2, 4)), ("left 0.6; w 1", (-2, 0))]:
        hero = entity(play(world, steps), "hero")
        assert (hero["x"], hero["y"]) == approx(place)
    hero = entity(play(world, "w+d 1"), "hero")
    assert (hero["x"] + 2) ** 2 + hero["y"] ** 2 == approx(16)


@pytest.mark.parametrize("rows", ['"é. ", "..@"', "[[\n    é.\n    ..@\n  ]]"])
def test_a_map_starts_at_its_south_west_cell(lua, rows):
    world = lua(
        HERO + f'world {{ cell = 2 }} map {{ legend = {{ ["é"] = {{ "wall", yaw = 90 }}, ["@"] = "hero" }}, {rows} }}'
    )
    assert [(e["kind"], e["x"], e["y"], e["yaw"]) for e in world.report()["entities"]] == [
        ("wall", 0, 2, 90),
        ("hero", 4, 0, 0),
    ]


def test_each_entity_has_its_own_copy_of_the_defaults(lua):
    world = lua('kind "a" { bag = { n = 1 } } function start() spawn("a").bag.n = 2 spawn "a" end')
    assert [e["bag"] for e in world.report()["entities"]] == [{"n": 2}, {"n": 1}]


def test_leaving_a_state_undoes_its_overrides(lua):
    world = lua("""
        kind "a" { solid = true, state = "up", states = { up = {}, down = { solid = false, color = "red", pose = "dead" } } }
        function start() local a = spawn "a" a.color = "blue" a.state = "down" print(a.solid, a.color) end
        function tick() local a = find "a" a.state = "up" print(a.solid, a.color) end""")
    assert world.state.scene().boxes[0].pose == Pose.DEAD
    assert play(world, "wait 1").printed[:2] == ["false\tred", "true\tblue"]
    assert world.state.scene().boxes[0].pose == Pose.REST


def test_touch_fires_on_entering_and_leave_on_parting(lua):
    world = lua(
        HERO
        + """
        kind "zone" { size = {2, 2, 2}, visible = false,
          on_touch = function(_, who) print("in", who.kind) end, on_leave = function() print "out" end }
        function start() spawn "hero" spawn("zone", { y = 3 }) end"""
    )
    assert play(world, "w 0.8; wait 1; w 1; s 1").printed == ["in\thero", "out", "in\thero"]
    assert world.state.scene().boxes == ()


@pytest.mark.parametrize(
    ("place", "used"),
    [("y = 2", True), ("y = 2.2", False), ("x = 1, y = 1.1", True), ("x = 1.1, y = 1", False), ("y = -1", False)],
)
def test_use_needs_reach_and_45_degrees(lua, place, used):
    world = lua(
        HERO
        + f'kind "a" {{ on_use = function() print "used" end }} function start() spawn "hero" spawn("a", {{ {place} }}) end'
    )
    assert bool(play(world, "e").printed) == used


def test_use_takes_the_nearest_with_the_hook_and_not_through_a_wall(lua):
    world = lua(
        HERO
        + """kind "a" { on_use = function(self) print(self.y) end } kind "b" {}
        function start() spawn "hero" spawn("a", { y = 1.9 }) spawn("a", { y = 1.5 }) spawn("b", { y = 1 }) end
        action "build" { key = "b", run = function() spawn("wall", { y = 0.8, size = {3, 0.1, 3} }) end }"""
    )
    assert play(world, "e; b; e").printed == ["1.5"]


def test_hitting_hurting_and_death_are_separate(lua):
    world = lua(
        HERO
        + """
        kind "a" { hp = 2, on_hit = function() print "hit" end, on_death = function(_, by) print("died", by.kind) end }
        action "hurt" { key = "h", run = function(who) find("a"):hurt(1.5, who) end }
        function start() spawn "hero" spawn("a", { y = 1 }) end"""
    )
    assert entity(play(world, "f"), "a")["hp"] == 2
    assert entity(play(world, "h; h; h"), "a")["hp"] == 0
    assert world.printed == ["hit", "died\thero"]


def test_a_refused_action_says_why(lua):
    world = lua(
        HERO
        + """function start() spawn "hero" end
        action "a" { key = "Q", allowed = function() return time > 1, "Too soon." end, run = function() print "ran" end }"""
    )
    assert (play(world, "q").printed, world.state.messages) == ([], ["Too soon."])
    assert play(world, "wait 1; q 1").printed == ["ran"]


def test_taking_and_dropping(lua):
    world = lua(
        HERO
        + """kind "key" { on_touch = function(self, who) who:take(self) end }
        action "drop" { key = "g", run = function(who) who:drop "key" end }
        function start() spawn "hero" spawn("key", { y = 1 }) end
        function hud() return ("%s %d"):format(player:has "key", #all "key") end"""
    )
    (hero,) = play(world, "w 1").report()["entities"]
    assert ([item["kind"] for item in hero["inventory"]], world.state.hud, world.state.scene().boxes) == (
        ["key"],
        "true 0",
        (),
    )
    assert entity(play(world, "g; wait 1"), "key")["y"] == approx(4)
    assert world.state.hud == "false 1"
    assert play(world, "w 1; s 1").state.hud == "true 0"


def test_cooldowns_and_timers_keep_to_the_tick(lua):
    world = lua("""kind "a" { on_tick = function(self) if self:cooldown("c", 0.5) then print("c", time * 30 // 1) end end }
        on("e", function(name) print(name, time * 30 // 1) if time > 0.5 then cancel "e" end end)
        function start() spawn "a" after(0.1, "e", "after") every(0.3, "e", "every") end""")
    assert play(world, "wait 1").printed == ["c\t1.0", "after\t3.0", "every\t9.0", "c\t16.0", "every\t18.0"]


def test_names_that_authors_like_are_free_for_their_own_fields(lua):
    world = lua("""kind "a" { vx = 3, gravity = 9.8, lifetime = -1, on_tick = function(self)
          self.count, self.x = (self.count or 0) + 1, self.x + self.vx * dt
          assert(not (self.hostile or self.touching or self.attack or self.vehicle or self.holder or self.nearest))
        end } function start() spawn "a" end""")
    moved = entity(play(world, "wait 1"), "a")
    assert (moved["count"], moved["x"]) == (30, approx(3))


def test_a_sequence_waits_for_times_and_conditions(lua):
    world = lua(
        HERO
        + """
        sequence "s" { function(d) print(d) end, 1, function() print(time) end,
          { wait_for = function() return player.y > 1 end }, function() win() end }
        function start() spawn "hero" begin("s", "first") end"""
    )
    assert (len(play(world, "wait 3").printed), world.state.outcome) == (2, "")
    assert float(world.printed[1]) == approx(1, abs=0.04)
    assert play(world, "w 1").state.outcome == "win"
    assert world.state.tick == 98


def test_sight_rays_and_spatial_queries(lua):
    world = lua(
        HERO
        + """kind "a" {}
        function start()
          local hero, wall = spawn "hero", spawn("wall", { y = 5, size = {2, 1, 3} })
          local far, behind, hidden = spawn("a", { x = 30 }), spawn("a", { y = -2 }), spawn("a", { y = 9 })
          local hit, distance = hero:raycast(20)
          game = { sees = { hero:sees(far), hero:sees(behind), hero:sees(hidden), hero:sees(wall) }, hit = hit, distance = distance,
            near = near(hero, 10, "a"), nearest = hero:find_nearest "a", missed = hero:raycast(20, 90) == nil, tall = #all { y = 9 } }
        end"""
    )
    assert game(world) == {
        "sees": [True, True, False, True], "hit": 2, "distance": 4.5, "near": [4, 5], "nearest": 4, "missed": True, "tall": 1,
    }  # fmt: skip


def test_factions_and_relations(lua):
    world = lua("""world { allies = { { "red", "pink" } } } kind "a" { hp = 1 }
        function start()
          local red, pink = spawn("a", { faction = "red" }), spawn("a", { faction = "pink" })
          local blue, dead, nobody = spawn("a", { faction = "blue" }), spawn("a", { faction = "blue", hp = 0 }), spawn "a"
          for _, other in ipairs { pink, blue, pink, nobody, dead } do red:relate("knows", other) end
          red:unrelate("knows", dead) nobody:remove()
          game = { enemies = red:find_enemies(), knows = red:related "knows", mutual = #pink:related "knows" }
        end""")
    assert game(world) == {"enemies": [3], "knows": [3, 2], "mutual": 0}


def test_a_fast_shot_hits_the_first_thing_only(lua):
    world = lua(
        HERO
        + """kind "shot" { size = {0.1, 0.1, 0.1}, speed = 200,
          on_touch = function(self, other) print(other.y) self:remove() end }
        action "fire" { key = "g", run = function(who) who:shoot "shot" end }
        function start() spawn "hero" for y = 10, 9, -1 do spawn("wall", { y = y, size = {2, 0.05, 3} }) end end"""
    )
    assert play(world, "g; wait 1").printed == ["9"]
    assert entity(play(world, "turn 180; g; wait 1"), "shot")["y"] < -150
    assert "shot" not in [e["kind"] for e in play(world, "wait 3").report()["entities"]]


def test_path_finding_goes_round_walls_and_knows_when_it_cannot(lua):
    source = (
        HERO
        + """kind "dog" { solid = true, speed = 4, on_tick = function(self) game.way = self:go_to(player) end }
        kind "block" { size = {1, 1, 2}, solid = true }
        map { legend = { ["#"] = "block", ["@"] = "hero", d = "dog" },
          "#########", "#@#.....#", "#.#.###.#", "#.?.#d..#", "#########" }"""
    )
    way, shut = (play(lua(source.replace("?", cell)), "wait 6") for cell in ".#")
    assert (entity(way, "dog")["x"], game(way)["way"]) == (approx(1, abs=0.5), True)
    assert (entity(shut, "dog")["x"], game(shut)["way"]) == (approx(3, abs=0.3), False)


def test_boarding_driving_and_switching_the_player(lua):
    world = lua(
        HERO
        + """
        kind "car" { size = {2, 4, 1.5}, solid = true, drivable = true, speed = 10, on_use = function(self, who) who:board(self) end }
        action "swap" { key = "x", run = function() control(find "wall") end }
        function start() spawn "hero" spawn("car", { y = 3 }) spawn("wall", { x = 50 }) end"""
    )
    car = entity(play(world, "e; w 3; w+a 0.5"), "car")
    assert (car["player"], car["y"] > 20, car["yaw"]) == (True, True, approx(45))
    hero = entity(play(world, "wait 5; e"), "hero")
    assert hero["player"] and hero["y"] > 20
    assert entity(play(world, "x; w 1"), "wall")["y"] == approx(4)
    assert entity(world, "hero") == hero | {"player": False}


def test_an_identity_lasts_and_more_entities_than_slots_share_them(lua):
    world = lua("""kind "coin" {} function start() for i = 1, 64 do spawn("coin", { x = i }) end end
        function tick() if time < 0.2 then find("coin"):remove() spawn "coin" end end""")
    before = {box.id: box.slot for box in world.state.scene().boxes}
    assert sorted(before.values()) == sorted([*range(32)] * 2)
    assert all(before.get(box.id, box.slot) == box.slot for box in play(world, "wait 1").state.scene().boxes)
