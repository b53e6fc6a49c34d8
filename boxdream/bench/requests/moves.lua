-- What a check does with the player. It puts it where it is needed, so it tests the rules and not the way there.

local SIDES = { { 0, -1 }, { 0, 1 }, { 1, 0 }, { -1, 0 } }
local home, level, falls -- where the player began, in which level, and whether it falls there
local aside = {}

local function spot(thing, side, gap)
  side, gap = side or SIDES[1], gap or 0
  return { x = thing.x + side[1] * gap, y = thing.y + side[2] * gap, z = thing.z }
end

local function put(thing, at) thing.x, thing.y, thing.z = at.x, at.y, at.z end

--- Take the choice that mentions `wanted`, or the first. A question that comes back gets the last, which leaves.
local function answer(wanted)
  local seen = {}
  for _ = 1, 8 do
    local question, choices = asked()
    if not question or outcome() then return end
    local choice = 1
    for i = #choices, 1, -1 do
      if wanted and mentions(split(choices[i]), wanted) then choice = i end
    end
    press(tostring(seen[question] and #choices or choice))
    seen[question] = true
  end
end

--- Out of everything's reach. Whatever was set aside comes back.
local function away(seconds)
  answer()
  if not home or current_level() ~= level then home, level = spot(player), current_level() end
  for _, moved in ipairs(aside) do
    if not moved.thing.removed then put(moved.thing, moved.from) end
  end
  if player.x ~= -400 then falls = player.falls end
  aside, player.falls = {}, false
  put(player, { x = -400, y = -400, z = 0 })
  wait(seconds or 0.1)
  if current_level() ~= level then away() end
  notice()
end

local function stand(at)
  if player.x == -400 then player.falls = falls end
  put(player, at)
end

--- Walkers near `thing` are set aside, so that a chaser does not happen to be standing on a coin.
local function clear_round(thing, companion)
  answer()
  for i, other in ipairs(near(thing, 12)) do
    if other.speed and other ~= player and other ~= thing and other ~= companion then
      aside[#aside + 1] = { thing = other, from = spot(other) }
      other.x, other.y = -800, 10 * i
    end
  end
end

local function has_room(thing)
  for _, other in ipairs(player:find_touching()) do
    if other == thing or other.on_touch or (other.solid and other.z + other.size[3] > player.z + 0.5) then return false end
  end
  return player:sees(thing)
end

local function beside(thing)
  clear_round(thing)
  for _, gap in ipairs { 1.8, 1.2, 2.3, 2.8, 3.3, 3.8, 4.3, 4.8, 5.3, 5.8, 0.8 } do
    for _, side in ipairs(SIDES) do
      stand(spot(thing, side, gap))
      if has_room(thing) then return player:face(thing) end
    end
  end
  player:face(thing)
end

local function touch(thing, wanted)
  clear_round(thing)
  stand(thing)
  wait(0.1)
  answer(wanted)
  away()
end

local function progress(thing)
  local facts = { player.id, #player.inventory, tostring(thing.state), tostring(thing.visible) }
  for _, value in pairs(game) do
    if type(value) ~= "table" and math.type(value) ~= "float" then facts[#facts + 1] = tostring(value) end
  end
  return table.concat(facts, " ")
end

--- Returns whether that did anything that can be seen from here.
local function use(thing, wanted)
  beside(thing)
  local before = thing.on_use and progress(thing)
  press "e"
  answer(wanted)
  local changed = before and progress(thing) ~= before
  away()
  return changed or thing.removed or thing.carried_by
end

local function is_down(thing)
  return thing.removed or (thing.hp or 1) <= 0 or thing.state == "dead" or thing.pose == "dead" or is_unseen(thing)
end

--- The player's wounds heal, since this is no test of skill.
local function unharmed(act)
  local hp = player.hp
  act()
  player.hp = hp and math.max(hp, player.hp or 0) or player.hp
end

local function strike(thing, key)
  unharmed(function()
    beside(thing)
    press(key or "f")
    away(0.6)
  end)
end

--- Returns the number of blows, or nothing if it still stands. If F does not hurt it, a click may shoot.
local function kill(thing)
  local hp, key, blows = thing.hp, "f", 0
  for _ = 1, 40 do
    strike(thing, key)
    blows = blows + 1
    if is_down(thing) then return blows end
    if outcome() or (key == "click" and blows == 3 and thing.hp == hp) then return nil end
    if hp and blows == 3 and thing.hp == hp then key, blows = "click", 0 end
  end
end

--- E, a touch, or blows, whichever it answers to. A driver stays in the vehicle.
local function meet(thing, wanted)
  if not player.drivable and use(thing, wanted) then return end
  touch(thing, wanted)
  if thing.on_hit and not (thing.on_use or thing.on_touch or is_down(thing)) then
    if thing.hp then kill(thing) else strike(thing) end
  end
end

--- Stay in its way until it has done something, for long enough that it may wind up first.
local function suffer(thing)
  local hp = player.hp
  clear_round(thing)
  for _ = 1, 25 do
    stand(thing)
    wait(0.1)
    if outcome() or player.hp ~= hp or thing.removed then break end
  end
  away()
end

--- Whether it keeps heading for a still player (`sign` 1) or away (-1), from whichever side. A wanderer does not.
local function heads(thing, sign)
  local from, trials, hits = spot(thing), 0, 0
  for turn = 0, 23 do
    if trials == 6 or hits == 3 or outcome() then break end
    local side = SIDES[turn % 4 + 1]
    put(thing, from)
    clear_round(thing)
    stand(spot(from, side, sign < 0 and 2.5 or turn < 12 and 5 or 3))
    if has_room(thing) then
      unharmed(function() wait(0.5) end)
      local along = sign * ((thing.x - from.x) * side[1] + (thing.y - from.y) * side[2])
      trials, hits = trials + 1, hits + (along > math.max(0.15, 0.9 * thing:distance(from)) and 1 or 0)
    end
    away()
  end
  return hits == 3
end

local function finds_a_way(thing)
  stand(home)
  player:go_to(home) -- which forgets the last way
  local found = player:go_to(thing)
  away()
  return found
end

--- Whether a shut door is all that keeps the player from it.
local function is_barred(thing)
  local doors = {}
  for _, other in ipairs(player.drivable and {} or all()) do
    if other.solid and other ~= thing and rank(other, "door gate airlock barrier") > 0 then doors[#doors + 1] = other end
  end
  if not doors[1] or finds_a_way(thing) then return false end
  for _, door in ipairs(doors) do door.solid = false end
  local barred = finds_a_way(thing)
  for _, door in ipairs(doors) do door.solid = true end
  return barred
end
