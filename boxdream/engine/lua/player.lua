-- One tick of input: looking, actions, use, attack and walking.
local entities, guard, journal, maths = require "entities", require "guard", require "journal", require "maths"
local carrying, combat = require "carrying", require "combat"
local motion, space, state = require "motion", require "space", require "state"
local stdlib, values = require "stdlib", require "values"

local player = {}

local COS_45, STEEPEST = 0.7071067, 85

--- The nearest entity with `hook` that is in reach, ahead, and not behind a wall. Reach is centre to centre, but
--- a big thing, whose centre nobody could reach, also counts if its side is within half of that, straight ahead.
local function target(body, hook)
  local reach, sin, cos = body.fields.reach, maths.sin_cos(body.fields.yaw)
  local nearby, best, least = {}, nil, math.huge
  for i = 1, space.within(body.x, body.y, reach, reach, nearby, body) do
    local other = nearby[i]
    if other.fields[hook] and other.z < body.top + reach / 2 and other.top > body.z - reach / 2 then
      local dx, dy = other.x - body.x, other.y - body.y
      local gap = math.sqrt(dx * dx + dy * dy)
      if gap > reach + 1e-9 or dy * cos - dx * sin < gap * COS_45 then
        local share = space.pierce(other, body.x, body.y, other.z, -sin * reach / 2, cos * reach / 2, 0)
        gap = share and share > 0 and reach + share
      end
      if gap and (gap < least or (gap == least and other.id < best.id)) and space.sees(body, other) then
        best, least = other, gap
      end
    end
  end
  return best
end

local function by_line(a, b) return a.line < b.line or (a.line == b.line and a.name < b.name) end

--- Run the first allowed action on `key`, else say why none is. Returns whether the world has any on it.
local function act(body, key)
  local bound, refusal = {}, nil
  for _, action in next, state.actions do
    if action.key == key then bound[#bound + 1] = action end
  end
  table.sort(bound, by_line)
  for _, action in ipairs(bound) do
    local allowed, reason = true, nil
    if action.allowed then
      allowed, reason = guard.run(action.rule, action.allowed, body.entity)
    end
    if allowed then
      journal.event(action.name, action.rule)
      guard.run(action.rule, action.run, body.entity)
      return true
    end
    refusal = refusal or reason
  end
  if refusal then journal.write(journal.said, stdlib.tostring(refusal)) end
  return #bound > 0
end

local function press(body, key)
  if act(body, key) or body.own.dead then return end
  if key == "space" then
    motion.jump(body)
  elseif key == "e" and body.own.driver then
    if not carrying.alight(state.body_of[body.own.driver]) then
      journal.write(journal.said, "There is no room to get out.")
    end
  elseif key == "e" or key == "f" then
    local hook = key == "e" and "on_use" or "on_hit"
    local other = target(body, hook)
    if key == "f" then combat.show_attack(body) end
    if other then
      journal.event(("%s %s"):format(key == "e" and "used" or "hit", values.show(other.entity)), other.kind.rules[hook])
      entities.call(other, hook, body.entity)
    end
  end
end

local function current()
  local body = state.body_of[state.play.player]
  return body and not body.away and body
end

--- `forward` and `right` are -1, 0 or 1, and `pressed` the names of the keys that went down, with spaces between.
function player.step(forward, right, turn, look, pressed)
  local body, play = current(), state.play
  if not body then return end
  play.pitch = math.max(-STEEPEST, math.min(STEEPEST, play.pitch + look))
  if turn ~= 0 and not body.fields.drivable and not body.own.dead then body.entity.yaw = body.fields.yaw + turn end
  for key in pressed:gmatch("%S+") do
    if current() then press(current(), key) end
  end
  body = current()
  if not body or body.own.dead or (forward == 0 and right == 0) then return end
  local own = body.own
  if body.fields.drivable then
    own.throttle, own.steer = forward, -right
  else
    local sin, cos = maths.sin_cos(body.fields.yaw)
    local step = (body.fields.speed or motion.WALK) / state.RATE / math.sqrt(forward * forward + right * right)
    own.dx, own.dy = (right * cos - forward * sin) * step, (forward * cos + right * sin) * step
  end
end

return player
