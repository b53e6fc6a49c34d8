"""Worlds of the sorts that `create` writes, each in a walled yard with scenery, laid out by a seed."""

import random

COMMON = """
kind "hero" { look = "person", player = true, solid = true, hp = 10, on_death = function() lose "Slain." end }
kind "wall" { size = {2, 2, 3}, solid = true }
kind "rock" { size = {1.4, 1.2, 1.4}, solid = true, yaw = 30 }
kind "trunk" { size = {0.8, 0.8, 4}, solid = true }
kind "bush" { size = {1.5, 1.5, 1} }
kind "flower" { size = {0.4, 0.4, 0.4} }
local function by_the_player(run) return function(self, who) if who.player then run(self, who) end end end
local function pickup() return { size = {0.5, 0.5, 0.5}, on_touch = by_the_player(function(self, who) who:take(self) end) } end
local function exit(test) return { size = {1.5, 1.5, 2}, on_touch = by_the_player(function(_, who) if test(who) then win() end end) } end
local fatal = by_the_player(function() lose "Touched." end)
local function foe(hp, damage, speed, side, dies)
  return {
    size = {side, side, 2}, solid = true, hp = hp, speed = speed,
    on_hit = function(self, who) if who:cooldown("blow", 0.3) then self:hurt(1, who) end end,
    on_tick = function(self)
      if self:distance(player) < 12 then self:go_to(player) end
      if self:distance(player) < side * 0.7 + 0.7 and self:cooldown("strike", 1) then player:hurt(damage, self) end
    end,
    on_death = function(self) self:remove() if dies then dies() end end,
  }
end
local function follower(speed)
  return { solid = true, speed = speed, on_use = function(self) self.following = true end, on_tick = function(self)
    if self.following and self:distance(player) > 1.5 then self:go_to(player) end
    if self:distance(find "pen") < 2 then win() end
  end }
end
local function shove(self, who)
  local dx, dy = self.x - who.x, self.y - who.y
  if math.abs(dx) > math.abs(dy) then dx, dy = dx > 0 and 9 or -9, 0 else dx, dy = 0, dy > 0 and 9 or -9 end
  self.sliding = { x = self.x + dx, y = self.y + dy, ends = time + 0.3 }
end
local function car() return {
  size = {1.8, 4, 1.5}, solid = true, drivable = true, speed = 9, turn_rate = 120,
  on_use = function(self, who) who:board(self) end,
} end
"""

# Each has its rules, and the number of each kind. What is in a vault is walled in, behind the door.
QUESTS = {
    "coins among pools and bad apples": (
        """kind("coin", pickup()) kind "pool" { size = {2, 2, 0.05}, on_touch = fatal }
        kind "apple" { size = {0.5, 0.5, 0.5}, on_touch = fatal }
        function tick() if player:count_of "coin" == 20 then win() end end""",
        {"coin": 20, "pool": 8, "apple": 5},
    ),
    "guards and a boss": (
        """kind("guard", foe(3, 1, 2.5, 0.6)) kind("boss", foe(25, 3, 2, 1.6, win))""",
        {"guard": 4, "boss": 1},
    ),
    "hares that flee": (
        """kind "hare" { size = {0.5, 0.5, 0.5}, solid = true, speed = 3,
          on_tick = function(self)
            if self:distance(player) < 7 then self:move_toward { 2 * self.x - player.x, 2 * self.y - player.y } end
          end,
          on_touch = by_the_player(function(self) self:remove() if not find "hare" then win() end end) }""",
        {"hare": 4},
    ),
    "steps in order, to a door that a lever opens": (
        """local function at(step, run) return function(self, who)
          if who.player and (game.step or 1) == step then game.step = step + 1 if run then run(self) end end
        end end
        kind "elder" { solid = true, on_use = at(1) }
        kind "herb" { size = {0.5, 0.5, 0.5}, on_touch = at(2, function(self) self:remove() end) }
        kind "witch" { solid = true, on_use = at(3) }
        kind "lever" { solid = true, on_use = at(4, function() find("door").solid = false end) }
        kind "door" { size = {2, 2, 3}, solid = true } kind("vault", exit(function() return true end))""",
        {"elder": 1, "herb": 3, "witch": 1, "lever": 1, "vault": 1},
    ),
    "a shop with a ware that wastes the money": (
        """kind("coin", pickup()) kind "key" {} kind "hat" {} kind("vault", exit(function() return true end))
        kind "door" { size = {2, 2, 3}, solid = true, on_use = function(self, who) self.solid = not who:has "key" end }
        kind "trader" { solid = true, on_use = function() ask("Buy?", { "Hat", "Key", "Leave" }, "buy") end }
        on("buy", function(answer)
          if answer.choice == 3 or player:count_of "coin" < 4 then return end
          for _ = 1, 4 do player:drop("coin"):remove() end
          player:take(spawn(answer.text:lower()))
        end)""",
        {"coin": 5, "trader": 1, "vault": 1},
    ),
    "a slow follower": ("""kind("sheep", follower(1.5)) kind "pen" { size = {2, 2, 0.1} }""", {"sheep": 1, "pen": 1}),
    "a drive through checkpoints": (
        """kind("car", car())
        kind "ring" { size = {3, 3, 3}, on_touch = function(self, who)
          if who.drivable and self == find "ring" then self:remove() if not find "ring" then win() end end
        end }""",
        {"car": 1, "ring": 4},
    ),
    "a crate to walk into": (
        """kind "plate" { size = {1.6, 1.6, 0.05} }
        kind "crate" { size = {1.1, 1.1, 1.1}, solid = true, speed = 3, on_touch = by_the_player(shove), on_tick = function(self)
          if self.sliding and time < self.sliding.ends then self:move_toward(self.sliding) end
          if self:distance(find "plate") < 0.8 then win() end
        end }""",
        {"crate": 1, "plate": 1},
    ),
    "a ball that rolls away from the feet": (
        """kind "well" { size = {1.5, 1.5, 1}, solid = true }
        kind "ball" { size = {1, 1, 1}, solid = true, speed = 4, on_tick = function(self)
          if self:distance(player) < 1.2 then self:move_toward { 2 * self.x - player.x, 2 * self.y - player.y } end
          if self:distance(find "well") < 1.8 then win() end
        end }""",
        {"ball": 1, "well": 1},
    ),
    "a star on three ledges": (
        """kind "ledge" { look = "wall", solid = true }
        kind "star" { size = {0.6, 0.6, 0.6}, on_touch = by_the_player(function() win() end), on_spawn = function(self)
          for i = 1, 3 do spawn("ledge", { x = self.x, y = self.y + 2 * (i - 3), size = { 2, 2, 0.8 * i } }) end
          self.z = 2.4
        end }""",
        {"star": 1},
    ),
    "a time limit, with coins that only waste it": (
        """kind("coin", pickup()) kind("gem", pickup()) kind("gate", exit(function(who) return who:count_of "gem" == 3 end))
        function tick() if time > LIMIT then lose "Too late." end end""",
        {"coin": 30, "gem": 3, "gate": 1},
    ),
    "a chase to survive, and then a way out": (
        """kind "ghost" { solid = true, speed = 2.6, on_tick = function(self) self:go_to(player) end, on_touch = fatal }
        kind("gate", exit(function() return game.seconds == 20 end))
        function tick() game.seconds = math.min(math.floor(time), 20) end""",
        {"ghost": 3, "gate": 1},
    ),
    "a second level": (
        """kind("gem", pickup()) kind("troll", foe(6, 2, 2, 1, function() game.slain = true end))
        kind "stairs" { on_touch = by_the_player(function(_, who) if who:count_of "gem" == 3 then enter "cave" end end) }
        kind("gate", exit(function() return game.slain end))""",
        {"gem": 3, "stairs": 1},
        {"troll": 1, "gate": 1},
    ),
}
_SYMBOLS = "abcdefghijklmnopqrstuvwxyz"


def _yard(counts, side, chance):
    """Things stand three cells apart from the player, and all else on every other cell, so that nothing is shut in."""
    rows = [["#" if {x, y} & {0, side - 1} else "." for x in range(side)] for y in range(side)]
    rows[side - 2][side // 2], legend = "@", {"#": "wall", "@": "hero"}
    cells = [(x, y) for x in range(2, side - 2, 2) for y in range(2, side - 4, 2)]
    if "vault" in counts:
        rows[1][1:3], rows[2][1:3], legend["V"], legend["D"] = "VD", "##", "vault", "door"
        cells.remove((2, 2))
    chance.shuffle(cells)
    wanted = [kind for kind, count in counts.items() if kind != "vault" for _ in range(count)]
    scenery = chance.choices(["rock", "trunk", "bush", "flower"], k=(len(cells) - len(wanted)) * 2 // 3)
    for (x, y), kind in zip(cells, wanted + scenery, strict=False):
        if kind not in legend.values():
            legend[_SYMBOLS[len(legend)]] = kind
        rows[y][x] = next(symbol for symbol, name in legend.items() if name == kind)
    entries = ", ".join(f'["{symbol}"] = "{kind}"' for symbol, kind in legend.items())
    return f"map {{ cell = 2, legend = {{ {entries} }}, [[\n{chr(10).join(map(''.join, rows))}\n]] }}"


def quest(name, seed=0, side=17):
    (rules, *levels), chance = QUESTS[name], random.Random(seed)
    yards = [_yard(counts, side, chance) for counts in levels]
    maps = yards[0] if len(yards) == 1 else f'level "field" {{ {yards[0]} }} level "cave" {{ {yards[1]} }}'
    return f"local LIMIT = {1.5 * side}\n{COMMON}{rules}\n{maps}"
