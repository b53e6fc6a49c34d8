-- Collect every coin, and keep away from the monster.
-- Leave the window open while you edit: saving this file reloads the rules, and play goes on.
world { title = "My World", cell = 2 }

kind "hero" { look = "person", player = true, solid = true }
kind "wall" { size = {2, 2, 2}, solid = true }
kind "tree" { size = {3, 3, 4.5} }

kind "coin" {
  size = {0.5, 0.5, 0.5},
  on_touch = function(self, who)
    if not who.player then return end
    self:remove()
    game.coins = game.coins + 1
    reward(1)
    if not find "coin" then win "Every coin is yours." end
  end,
}

kind "monster" {
  solid = true, speed = 1,
  on_tick = function(self) self:go_to(player) end,
  on_touch = function(_, who)
    if who.player then lose "The monster caught you." end
  end,
}

map {
  legend = { ["#"] = "wall", ["@"] = "hero", o = "coin", M = "monster", T = "tree" },
  "#########",
  "#T......#",
  "#.o...o.#",
  "#...###.#",
  "#.o.#...#",
  "#...#..T#",
  "#.@.#.M.#",
  "#########",
}

function start() game.coins = 0 end

function hud() return "COINS " .. game.coins end
