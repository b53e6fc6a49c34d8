-- Moving and colliding: sliding, steps, gravity and vehicles. Every move is swept, so no speed tunnels.
local journal, maths, space, state = require "journal", require "maths", require "space", require "state"

local motion = { WALK = 4, TOP_SPEED = 200, EXTENT = 100000 }

local DT, GRAVITY, JUMP = 1 / state.RATE, 18, 6
local STEP, AIR_STEP, SKIN, NUDGE = 0.5, 0.2, 1e-4, 0.15
local EXTENT, sweep, sqrt, next = motion.EXTENT, space.sweep, math.sqrt, next
local nearby, obstacles, levels = {}, {}, {}

local function clamp(v, limit) return v > limit and limit or v < -limit and -limit or v end

local function falls(body)
  local chosen = body.fields.falls
  return chosen or (chosen == nil and body.fields.speed)
end

function motion.jump(body)
  local own = body.own
  if own.airborne or not falls(body) or body.fields.drivable then return false end
  own.rise, own.airborne = JUMP, true
  return true
end

--- Slide along up to three faces. What the body already overlaps stops it going deeper, and eases it out.
local function slide(body, dx, dy, count)
  local x, y = body.x, body.y
  for attempt = 1, 4 do
    local first, nx, ny, push_x, push_y = 1, nil, nil, 0, 0
    for i = 1, count do
      local at, ux, uy, depth = sweep(body, x, y, dx, dy, obstacles[i], 0)
      if at and depth > 0 then
        depth = depth < NUDGE and depth + SKIN or NUDGE
        push_x, push_y = push_x + ux * depth, push_y + uy * depth
        if dx * ux + dy * uy > -1e-12 then -- leaving on one axis, but its centre must not enter on another
          at, ux, uy, depth = sweep(space.POINT, x, y, dx, dy, obstacles[i], 0)
          at = depth == 0 and at
        end
      end
      if at and at < first then
        first, nx, ny = at, ux, uy
      end
    end
    if attempt == 1 and (push_x ~= 0 or push_y ~= 0) then
      dx, dy = dx + clamp(push_x, NUDGE), dy + clamp(push_y, NUDGE)
    elseif not nx then
      return x + dx, y + dy
    else
      local closing = -(dx * nx + dy * ny)
      first = first > SKIN / closing and first - SKIN / closing or 0
      x, y = x + dx * first, y + dy * first
      dx, dy = (dx + nx * closing) * (1 - first), (dy + ny * closing) * (1 - first)
    end
  end
  return x, y
end

local function move(body, dx, dy, dz)
  local fields, own, z, top, solid = body.fields, body.own, body.z, body.top, body.solid
  local falling = falls(body)
  local step = z + (not (falling and solid) and 1e-6 or own.airborne and AIR_STEP or STEP)
  local x, y, walls, others, alone = body.x + dx, body.y + dy, 0, 0, false
  if solid or (falling and z > 0) then
    local reach = sqrt(dx * dx + dy * dy) + 1.5 * NUDGE
    local count = space.within(body.x, body.y, body.reach_x + reach, body.reach_y + reach, nearby, body)
    alone = count == 0 and not (own.contacts and next(own.contacts))
    for i = 1, count do
      local other = nearby[i]
      if other.solid then
        if other.top <= step or other.z >= top - 1e-6 then
          others = others + 1
          levels[others] = other
        elseif solid then
          walls = walls + 1
          obstacles[walls] = other
        end
      end
    end
    if walls > 0 then
      x, y = slide(body, dx, dy, walls)
    end
  end

  local ground, ceiling = z < 0 and z or 0, EXTENT
  for i = 1, others do
    local other = levels[i]
    if sweep(body, x, y, 0, 0, other, 0) then
      if other.top <= step then
        ground = math.max(ground, other.top)
      elseif solid then
        ceiling = math.min(ceiling, other.z)
      end
    end
  end
  if ground > z and ground + body.height > ceiling + 1e-6 then
    x, y, ground = body.x, body.y, z
  end -- no headroom
  if falling and (z > ground or own.rise or dz > 0) then
    own.rise = math.max((own.rise or 0) - GRAVITY * DT, -motion.TOP_SPEED)
    dz = dz + (own.rise + GRAVITY * DT / 2) * DT
  end
  z = z + dz
  if z + body.height > ceiling then
    z, own.rise = ceiling - body.height, nil
  end
  if z <= ground then
    z, own.rise, own.airborne = ground, nil, nil
    if dz < 0 and own.vz then own.vz = 0 end
  elseif falling then
    own.airborne = true
  end

  if x ~= body.x or y ~= body.y or z ~= body.z then
    body.from_x, body.from_y, body.from_z = body.x, body.y, body.z
    if x * x + y * y > EXTENT * EXTENT then
      x, y = clamp(x, EXTENT), clamp(y, EXTENT)
    end
    fields.x, fields.y, fields.z = x, y, z
    space.place(body)
    journal.moved(body)
  end
  -- With nothing near, there are no contacts to look for: whatever comes near later in the tick looks for its own.
  if alone then
    own.stirred, body.from_x = nil, nil
  end
end

--- Throttle and steering, from -1 to 1, become a turn and a distance. A scrape slows it and turns it along the wall.
local function drive(body, throttle, steer)
  local fields, own = body.fields, body.own
  local top, pace = fields.speed or motion.WALK, own.pace or 0
  local braking = throttle * pace < 0
  local change = top * DT * (braking and 1.2 or throttle == 0 and 0.3 or 0.5)
  pace = pace + clamp(top * (throttle < 0 and throttle / 3 or throttle) - pace, change)
  if steer ~= 0 and pace ~= 0 then
    fields.yaw = (fields.yaw + steer * (fields.turn_rate or 90) * DT * clamp(pace / 4, 1)) % 360
    space.shape(body)
    journal.moved(body)
  end
  local sin, cos = maths.sin_cos(fields.yaw)
  local x, y = body.x, body.y
  move(body, -sin * pace * DT, cos * pace * DT, 0)
  local made = ((body.y - y) * cos - (body.x - x) * sin) / DT
  if math.abs(made) < math.abs(pace) - 1e-6 then
    local skid = -((body.x - x) * cos + (body.y - y) * sin) / (pace * DT) -- to the left, as a share of the move
    fields.yaw, pace = (fields.yaw + skid * 6 * clamp(math.abs(pace) / 4, 1)) % 360, (3 * pace + made) / 4
    space.shape(body)
  end
  own.pace = pace ~= 0 and pace or nil
end

--- Carry out what each body meant to do since the last tick, in id order.
--- Returns those whose contacts may have changed, and those that carry something. They are gathered here because a
--- large world does not fit the processor's cache, which makes each further pass over it dear.
function motion.step()
  local bodies, stirred, carriers = state.bodies, {}, {}
  for i = 1, #bodies do
    local body = bodies[i]
    if body.mobile and not body.away then
      local fields, own = body.fields, body.own
      local dx, dy, vx, vy, vz = own.dx, own.dy, own.vx, own.vy, own.vz
      if fields.drivable then
        if own.throttle or own.pace or body.z > 0 then drive(body, own.throttle or 0, own.steer or 0) end
        own.throttle, own.steer = nil, nil
      elseif dx or vx or own.rise or (body.z > 0 and falls(body)) then
        own.dx, own.dy = nil, nil
        move(body, (dx or 0) + (vx or 0) * DT, (dy or 0) + (vy or 0) * DT, (vz or 0) * DT)
      end
    end
    if body.own.stirred then stirred[#stirred + 1] = body end
    if body.carries then carriers[#carriers + 1] = body end
  end
  return stirred, carriers
end

return motion
