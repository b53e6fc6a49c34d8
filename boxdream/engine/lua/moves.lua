-- The methods by which an entity turns and moves.
local journal, maths, motion, paths = require "journal", require "maths", require "motion", require "paths"
local queries, space, state, values = require "queries", require "space", require "state", require "values"

local point, sqrt, DT = queries.point, math.sqrt, 1 / state.RATE

local moves = {}

local function face(body, dx, dy)
  if dx == 0 and dy == 0 then return end
  body.fields.yaw = maths.yaw(dx, dy)
  if not body.steady then space.shape(body) end
  journal.moved(body)
end

function moves.face(body, target)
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

function moves.move_toward(body, target, speed)
  local x, y = point(target, "move_toward")
  head_for(body, x, y, speed)
end

function moves.go_to(body, target, speed)
  local x, y, arrives = paths.next(body, point(target, "go_to"))
  head_for(body, x, y, speed)
  return arrives
end

function moves.set_velocity(body, x, y, z)
  local own, top = body.own, motion.TOP_SPEED
  x, y, z =
    values.number(x, "a velocity", -top, top),
    values.number(y, "a velocity", -top, top),
    values.number(z or 0, "a velocity", -top, top)
  if x == 0 and y == 0 and z == 0 then
    x, y, z = nil, nil, nil
  end
  own.vx, own.vy, own.vz, body.mobile = x, y, z, true
end

function moves.get_velocity(body) return body.own.vx or 0, body.own.vy or 0, body.own.vz or 0 end

moves.jump = motion.jump

return moves
