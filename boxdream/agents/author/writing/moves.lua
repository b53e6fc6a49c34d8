-- Functions that are copied into a world's scenarios when they need them. Blank lines separate them.

--- Time passes with the player far off, and with all else at a crawl: these test the rules, and not the player's skill.
local function away(seconds)
  for _ = 1, math.ceil(seconds or 1) do
    for _, other in ipairs(all()) do
      if other.speed and not other.player and not other.drivable then other.speed = 0.001 end
    end
    player.x, player.y, player.z = -30, -30, 0
    wait(seconds and 1 or 0.1)
  end
end

local function touch(thing)
  player.x, player.y, player.z = thing.x, thing.y, thing.z
  wait(0.05)
  away()
end

--- Stands beside it, on a side that is free, and presses a key.
local function work(thing, key)
  if player.drivable then press "e" end
  local gap = math.min(thing.size[1], thing.size[2]) / 2 + 0.9
  for _, side in ipairs { { 0, -1 }, { 1, 0 }, { -1, 0 }, { 0, 1 } } do
    player.x, player.y, player.z = thing.x + side[1] * gap, thing.y + side[2] * gap, thing.z
    if not player:find_touching({ solid = true })[1] then break end
  end
  player:face(thing)
  press(key)
end

local function use(thing)
  work(thing, "e")
  away()
end

local function defeat(thing)
  repeat
    local hp, own = thing.hp, player.hp
    work(thing, "f")
    player.hp = own
  until thing.removed or thing.hp == hp or thing.hp <= 0
  away()
end

--- Does it to that many of a kind, of those that are not yet dealt with.
local function each(name, count, act)
  for _, thing in ipairs(all(name)) do
    if count > 0 and not thing.used and (thing.hp or 1) > 0 then
      count = count - 1
      act(thing)
    end
  end
end

local function taken_to(name)
  return function(thing)
    use(thing)
    if find(name) then thing.x, thing.y = find(name).x, find(name).y - find(name).size[2] / 2 - 0.6 end
    away()
  end
end

local function choosing(digit)
  return function(seller)
    work(seller, "e")
    if asked() then press(digit) end
    away()
  end
end

--- How much nearer it comes to a player who stands still.
local function approach(thing)
  for _, side in ipairs { { 0, -3 }, { 0, 3 }, { 3, 0 }, { -3, 0 } } do
    player.x, player.y = thing.x + side[1], thing.y + side[2]
    if thing:sees(player) and not player:find_touching({ solid = true })[1] then break end
  end
  local before = thing:distance(player)
  wait(0.6)
  return before - thing:distance(player)
end
