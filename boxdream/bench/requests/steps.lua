-- What checks are written in. A step is a function that plays one part of a game, and a check is made of steps.
-- A step that goes wrong complains, and play goes on, so that what appears later is still seen.

local complaint, first_level
local cheating = false -- then what lies behind a shut door is out of reach

local function must(holds, otherwise, ...)
  complaint = complaint or not holds and otherwise:format(...) or nil
  return holds
end

local function ending() return outcome() and "a " .. outcome() or "no ending" end

--- Wait a few seconds at most, for what a world may put off.
local function soon(happened, seconds)
  for _ = 1, 2 * (seconds or 5) do
    if happened() or outcome() then break end
    away(0.5)
  end
  return happened()
end

--- The things of that name that `keep` keeps, once there are any.
local function await(name, keep)
  if not must(not outcome(), "%s came before the %s", ending(), name) then return {} end
  must(soon(function() return things(name, keep)[1] end), "there is no %s, or too few", name)
  local found = things(name, keep)
  return cheating and found[1] and is_barred(found[1]) and {} or found
end

--- Before what may be the last deed, so that an ending that was earned too soon has come.
local function pause()
  if not cheating then away(2.1) end
end

local met = {}
local function is_new(thing) return is_seen(thing) and not met[thing.id] end
local function is_up(thing) return not is_down(thing) end

--- Meet that many that have not been met.
local function get(name, count)
  return function()
    for i = 1, count or 1 do
      if i == count then pause() end
      local thing = await(name, is_new)[1]
      if not thing then return end
      met[thing.id] = true
      meet(thing)
    end
  end
end

--- Meet it, or the first few if it is in parts, and any trigger that is named after it.
local function visit(name, wanted)
  return function()
    pause()
    local found = await(name)
    found = { table.unpack(found, 1, math.min(#found, 4)) }
    if found[1] and is_seen(found[1]) then found[#found + 1] = things(name, is_unseen)[1] end
    for _, thing in ipairs(found) do
      if not (outcome() or thing.removed) then meet(thing, wanted) end
    end
  end
end

local function slay(name, count, blows)
  return function()
    for i = 1, count or 1 do
      if i == count then pause() end
      local thing = await(name, is_up)[1]
      if not thing then return end
      local struck = kill(thing)
      must(struck, "the %s does not fall", name)
      must(struck == (blows or struck), "the %s takes %s blows", name, tostring(struck))
    end
  end
end

--- By talk, by a number key, or by taking it from the counter.
local function buy(seller, item)
  return function()
    visit(seller, item)()
    local counter = things(seller)[1]
    if counter and not outcome() then
      meet(counter, item) -- the first visit may have been only a greeting
      beside(counter)
      press "1; 2"
      away()
    end
    local lying = things(item, is_seen)[1]
    if lying and not outcome() then meet(lying) end
  end
end

local function drive(name)
  return function()
    if not player.drivable then get(name)() end
    must(player.drivable and rank(player, name) > 0, "the %s cannot be driven", name)
  end
end

local function lead(follower, goal)
  return function()
    local thing = await(follower)[1]
    if not (thing and must(heads(thing, 1), "the %s does not follow", follower)) then return end
    local target = await(goal)[1]
    if not target then return end
    clear_round(target, thing)
    put(thing, target)
    stand(target)
    wait(0.3)
    if not outcome() then
      beside(target)
      put(thing, spot(player, SIDES[3], 0.8))
      press "e"
    end
    away()
  end
end

local function is_open(door) return door.removed or not door.solid end

local function door_step(name, should_open)
  return function()
    local door = things(name)[1]
    if not door then return must(should_open, "there is no %s", name) end
    local from = spot(door)
    local function has_opened() return is_open(door) or door:distance(from) > 1 or math.abs(door.z - from.z) > 1 end
    if not has_opened() then meet(door) end
    must(soon(has_opened, 1.5) == should_open, "the %s %s", name, should_open and "stays shut" or "opens too soon")
  end
end

local function opens(name) return door_step(name, true) end
local function stays_shut(name) return door_step(name, false) end

--- Open a door, and go through it to any trigger just beyond, or to a way out.
local function pass(name)
  return function()
    local door = await(name)[1]
    if not door then return end
    local beyond = near(door, 30)
    meet(door)
    for _, thing in ipairs(beyond) do
      local is_a_way = thing == door or rank(thing, "portal") > 0 or (is_unseen(thing) and thing:distance(door) < 6)
      if is_a_way and not thing.removed and not is_barred(thing) then meet(thing) end
    end
  end
end

local function next_level() must(soon(function() return current_level() ~= first_level end), "no level follows") end

local function count(name, wanted)
  return function()
    if wanted > 0 then soon(function() return #things(name, is_up) >= wanted end) end
    local found, is_scenery = things(name, is_up)
    must(#found == wanted or (wanted == 0 and is_scenery), "there are %d of the %s, not %d", #found, name, wanted)
  end
end

local function health(hp)
  return function() must(player.hp == hp, "the player has %s hp", tostring(player.hp)) end
end

--- A step that tries something on a thing, after any grace at the start.
local function trait(name, holds, otherwise)
  return function()
    away(math.max(3 - time, 0.1))
    local thing = await(name, is_up)[1]
    if thing then must(holds(thing), "the %s %s", name, otherwise) end
  end
end

local function chases(name) return trait(name, function(it) return heads(it, 1) end, "does not chase") end
local function flees(name) return trait(name, function(it) return heads(it, -1) end, "does not flee") end
local function waits(name) return trait(name, function(it) return not heads(it, 1) end, "follows unasked") end

local function hp_change(act, thing)
  local before = player.hp or 0
  act(thing)
  return (player.hp or 0) - before
end

local function kills(name)
  return trait(name, function(thing)
    suffer(thing)
    return soon(outcome, 2) == "lose"
  end, "does not end the game at a touch")
end

--- By `amount`, if that is given. Otherwise a world may count lives in its own way, so long as they run out.
local function harms(name, amount)
  return trait(name, function(thing)
    if amount then return hp_change(suffer, thing) == -amount end
    for _ = 1, 5 do
      if hp_change(suffer, thing) < 0 or outcome() then return outcome() ~= "win" end
    end
  end, "does not do the harm that it should")
end

local function shrugs(name)
  return function()
    local thing = things(name, is_up)[1]
    if not thing or is_barred(thing) then return end
    local hp = thing.hp
    must(not kill(thing) and thing.hp == hp, "the %s can be hurt too soon", name)
  end
end

local function all_of(...)
  local steps = { ... }
  return function()
    for _, step in ipairs(steps) do step() end
  end
end

--- The last of these steps wins. Each complains if the game has ended before it.
local function wins(...)
  return all_of(all_of(...), function() must(soon(outcome) == "win", "doing all of it gives %s", ending()) end)
end

--- These steps leave something out, or are out of order. They need not be possible, and they must not win.
local function fails(...)
  local steps = all_of(...)
  return function()
    cheating = true
    steps()
    complaint = nil
    must(soon(outcome) ~= "win", "it can be won without all that was asked")
  end
end

local function lasts(seconds, wanted)
  return function()
    away(seconds - 1 - time)
    must(not outcome(), "%s came before %d s", ending(), seconds)
    must(soon(outcome, 3) == wanted, "%d s give %s", seconds, ending())
  end
end

local function playing() expect(outcome(), nil) end
local function won() expect(soon(outcome), "win") end
local function lost() expect(soon(outcome), "lose") end

--- An edit's text starts with its world's name in brackets. Each check is a scenario, named by the text and the facts.
--- The facts may be left out: its `language`, whether it is `hard`, and the `things` and the `place` that it names.
local function request(text, ...)
  local checks = { ... }
  local facts = type(checks[1]) == "table" and table.remove(checks, 1) or {}
  local name = { text, facts.language or "en", facts.hard and "hard" or "easy", facts.things or "", facts.place or "" }
  for _, check in ipairs(checks) do
    scenario(table.concat(name, "\t"), function()
      named, first_level = split(facts.things or ""), current_level()
      wait(0.04)
      if facts.place then print "noticed place" end
      away()
      check()
      expect(complaint, nil)
    end)
  end
end
