-- What a rule can ask of an entity, and tell it to do.
-- Methods share a namespace with authors' fields, so none has a name that an author would give a field.
local entities, guard, journal, maths = require "entities", require "guard", require "journal", require "maths"
local motion, paths, queries, space = require "motion", require "paths", require "queries", require "space"
local state, touches, values = require "state", require "touches", require "values"

local body_of, point, sqrt, DT = state.body_of, queries.point, math.sqrt, 1 / state.RATE
local methods = {} -- each takes a body; rules get them wrapped, below

local function other_body(entity, what)
  return body_of[entity] or guard.fail("%s takes an entity, not %s.", what, values.show(entity))
end

local function radius_or_all(radius) return radius and values.number(radius, "a radius", 0, 1e6) or 1e6 end

function methods.distance(body, target)
  local x, y = point(target, "distance")
  return sqrt((x - body.x) * (x - body.x) + (y - body.y) * (y - body.y))
end

function methods.sees(body, target)
  local x, y, other = point(target, "sees")
  return space.sees(body, other or { x = x, y = y, z = body.z, height = body.height })
end

local function face(body, dx, dy)
  if dx == 0 and dy == 0 then return end
  body.fields.yaw = maths.yaw(dx, dy)
  if not body.steady then space.shape(body) end
  journal.moved(body)
end

function methods.face(body, target)
  local x, y = point(target, "face")
  face(body, x - body.x, y - body.y)
end

--- The move itself happens in the next tick, with everyone else's.
local function head_for(body, x, y, speed)
  local own, top, dx, dy = body.own, body.fields.speed or motion.WALK, x - body.x, y - body.y
  local length = sqrt(dx * dx + dy * dy)
  speed = speed and values.number(speed, "a speed", 0, motion.TOP_SPEED) or top
  if length < 1e-6 then return end
  body.mobile = true
  if body.fields.drivable then
    local turn = (maths.yaw(dx, dy) - body.fields.yaw + 180) % 360 - 180
    own.steer = math.max(-1, math.min(1, turn / 12))
    own.throttle = math.min(1, top > 0 and speed / top or 0) * (math.abs(turn) > 40 and 0.5 or 1)
  else
    local share = speed * DT < length and speed * DT / length or 1
    own.dx, own.dy = dx * share, dy * share
    if not body.fields.player then face(body, dx, dy) end
  end
end

function methods.move_toward(body, target, speed)
  local x, y = point(target, "move_toward")
  head_for(body, x, y, speed)
end

function methods.go_to(body, target, speed)
  local x, y, arrives = paths.next(body, point(target, "go_to"))
  head_for(body, x, y, speed)
  return arrives
end

function methods.set_velocity(body, x, y, z)
  local own, top = body.own, motion.TOP_SPEED
  x, y, z = values.number(x, "a velocity", -top, top), values.number(y, "a velocity", -top, top), values.number(z or 0, "a velocity", -top, top)
  if x == 0 and y == 0 and z == 0 then x, y, z = nil, nil, nil end
  own.vx, own.vy, own.vz, body.mobile = x, y, z, true
end

function methods.get_velocity(body) return body.own.vx or 0, body.own.vy or 0, body.own.vz or 0 end

methods.jump = motion.jump

function methods.show_attack(body)
  body.own.struck = state.play.tick
  journal.touch(body, "struck")
end

function methods.hurt(body, amount, by)
  values.number(amount, "the amount of a hurt", 0, 1e15)
  if body_of[by] and by ~= body.entity and methods.distance(body, by) < by.reach + 1 then methods.show_attack(body_of[by]) end
  if not body.fields.hp or body.own.dead or body.fields.removed then return end
  journal.set(body, "hp", math.max(body.fields.hp - amount, 0))
  if body.fields.hp == 0 then entities.die(body, by) end
end

function methods.take(body, entity)
  local item, holder = other_body(entity, "take"), body
  while holder do
    if holder == item then guard.fail("%s cannot be inside itself.", values.show(entity)) end
    holder = body_of[holder.fields.carried_by]
  end
  if item.fields.removed or body.fields.removed or item.fields.carried_by == body.entity then return end
  entities.hand(item, body)
  journal.event(("%s took %s"):format(values.show(body.entity), values.show(entity)))
end

local function carried(body, wanted)
  local found, kind = {}, not body_of[wanted] and entities.kind(wanted)
  for _, item in ipairs(body.fields.inventory) do
    if item == wanted or body_of[item].kind == kind then found[#found + 1] = item end
  end
  return found
end

function methods.has(body, wanted) return carried(body, wanted)[1] ~= nil end

function methods.count_of(body, wanted) return #carried(body, wanted) end

function methods.drop(body, wanted)
  local entity = carried(body, wanted)[1]
  if not entity then return nil end
  entities.hand(body_of[entity], nil)
  touches.link(body, body_of[entity], true) -- or `on_touch` would pick it straight up again
  return entity
end

function methods.cooldown(body, name, seconds)
  local own, ticks = body.own, values.ticks(seconds, "a cooldown's time")
  own.cooldowns = own.cooldowns or {}
  local last = own.cooldowns[values.expect(name, "string", "a cooldown's name")]
  if last and state.play.tick - last < ticks then return false end
  own.cooldowns[name] = state.play.tick
  return true
end

function methods.remove(body, seconds)
  if seconds == nil then return entities.remove(body) end
  body.own.expires = state.play.tick + values.ticks(seconds, "the delay of remove")
end

function methods.related(body, name)
  local found, relations = {}, body.own.relations or {}
  for _, entity in ipairs(relations[values.expect(name, "string", "a relation's name")] or found) do
    if not entity.removed then found[#found + 1] = entity end
  end
  return found
end

function methods.unrelate(body, name, entity)
  local kept = {}
  for _, other in ipairs(methods.related(body, name)) do
    if entity and other ~= entity then kept[#kept + 1] = other end
  end
  body.own.relations = body.own.relations or {}
  body.own.relations[name] = kept
  return nil
end

function methods.relate(body, name, entity)
  methods.unrelate(body, name, other_body(entity, "relate").entity)
  table.insert(body.own.relations[name], entity)
end

function methods.is_enemy(body, entity) return queries.hostile(body, other_body(entity, "hostile")) end

function methods.find_enemies(body, radius)
  local function living_enemy(other) return not other.own.dead and queries.hostile(body, other) end
  return queries.near(body.x, body.y, radius_or_all(radius), body, living_enemy, state.bodies)
end

function methods.find_nearest(body, filter, radius)
  return queries.near(body.x, body.y, radius_or_all(radius), body, queries.matcher(filter))[1]
end

function methods.find_touching(body, filter)
  local nearby, found, matches = {}, {}, queries.matcher(filter)
  for i = 1, space.within(body.x, body.y, body.reach_x + 0.1, body.reach_y + 0.1, nearby, body) do
    if matches(nearby[i]) and touches.now(body, nearby[i]) then found[nearby[i].entity] = true end
  end
  return values.keys(found)
end

--- The unit vector along which a body looks. Only the player looks up or down.
local function gaze(body, yaw, pitch)
  local sin, cos = maths.sin_cos(yaw and values.number(yaw, "a yaw", -1e9, 1e9) or body.fields.yaw)
  local up, level = maths.sin_cos(pitch and values.number(pitch, "a pitch", -90, 90) or body.fields.player and state.play.pitch or 0)
  return -sin * level, cos * level, up
end

function methods.raycast(body, range, yaw, pitch)
  range = range and values.number(range, "a ray's range", 0, 10000) or 100
  local dx, dy, dz = gaze(body, yaw, pitch)
  local hit, share = space.ray(body.x, body.y, body.z + body.height * 0.9, dx * range, dy * range, dz * range, "solid", body)
  if hit then return hit.entity, share * range end
end

function methods.shoot(body, name, given)
  local dx, dy, dz = gaze(body)
  local shot = entities.create(entities.kind(name), given)
  local entity, speed = shot.entity, shot.fields.speed or 15
  entity.x, entity.y, entity.z, entity.yaw = body.x, body.y, body.z + body.height * 0.75, body.fields.yaw
  entity.falls, entity.solid, entity.shooter = entity.falls or false, false, body.entity
  methods.set_velocity(shot, dx * speed, dy * speed, dz * speed)
  methods.remove(shot, 3)
  touches.link(body, shot, true)
  methods.show_attack(body)
  entities.call(shot, "on_spawn")
  return entity
end

function methods.board(body, entity)
  local vehicle = other_body(entity, "board")
  methods.take(vehicle, body.entity)
  if body.fields.player then entities.control(vehicle) end
  vehicle.own.driver = body.entity
end

--- Step out on the first side that has room and no wall in the way. Returns whether there was one.
function methods.alight(body)
  local vehicle = body_of[body.fields.carried_by]
  if not vehicle then return false end
  local sin, cos = maths.sin_cos(vehicle.fields.yaw)
  local across, along = vehicle.half_x + body.half_x * 2, vehicle.half_y + body.half_x * 2
  for _, side in ipairs { { -across, 0 }, { across, 0 }, { 0, -along }, { 0, along } } do
    local dx, dy, nearby, blocked = side[1] * cos - side[2] * sin, side[1] * sin + side[2] * cos, {}, false
    for i = 1, space.within(vehicle.x, vehicle.y, across + along + body.reach_x, across + along + body.reach_y, nearby, vehicle) do
      local other = nearby[i]
      blocked = blocked or (other.solid and other.top > body.z + 0.5 and other.z < body.top and space.sweep(body, vehicle.x, vehicle.y, dx, dy, other, 0))
    end
    if not blocked then
      entities.hand(body, nil)
      body.entity.x, body.entity.y, body.entity.yaw = vehicle.x + dx, vehicle.y + dy, vehicle.fields.yaw
      if vehicle.fields.player then entities.control(body) end
      vehicle.own.driver = nil
      return true
    end
  end
  return false
end

for name, method in next, methods do
  state.methods[name] = function(entity, a, b, c)
    local body = body_of[entity] or guard.fail("call %s with a colon, as in self:%s(...).", name, name)
    return method(body, a, b, c)
  end
end

return methods
