-- What the bot asks about the player's ways. It changes no state.
local ground, json, navgrid = require "ground", require "json", require "navgrid"
local paths, search, space, state = require "paths", require "search", require "space", require "state"

local routes = {}

local DETOUR, ELBOW_ROOM, BERTH = 6, 0.2, 0.5 -- metres: for a node by what is avoided; kept from walls; and from that
local SWING, SQUEEZE = 1, 1.5 -- metres: that a vehicle would keep from walls; for a node where it cannot

local function bodies(ids)
  local found = {}
  for _, id in ipairs(ids) do
    found[state.by_id[id]] = true
  end
  return found
end

--- Whether the player, sliding by (dx, dy), would come near anything in the set `avoided`.
local function brushes(body, avoided, x, y, z, dx, dy)
  local nearby, reach = {}, body.reach_x + body.reach_y + BERTH
  for i = 1, space.within(x + dx / 2, y + dy / 2, math.abs(dx) / 2 + reach, math.abs(dy) / 2 + reach, nearby) do
    local other = nearby[i]
    if avoided[other] and other.z < z + body.height and other.top >= z then
      if space.sweep(body, x, y, dx, dy, other, BERTH) then return true end
    end
  end
  return false
end

--- The turning points of the player's way to the entity `id`, or else to (x, y). It is empty if there is none.
function routes.find(id, x, y, avoided_ids)
  local body, target, avoided = state.body_of[state.play.player], state.by_id[id], bodies(avoided_ids)
  local goal, tolls = paths.goal(x, y, target and target.z, target), {}
  local roomy = body.drives and navgrid.shape(body, SWING)
  local function toll(node)
    if not tolls[node] then
      local tight = roomy and not ground.walk(roomy, node.x, node.y, node.z, 0, 0, ground.STEP, body, target)
      tolls[node] = (brushes(body, avoided, node.x, node.y, node.z, 0, 0) and DETOUR or 0) + (tight and SQUEEZE or 0)
    end
    return tolls[node]
  end
  local mover = roomy and setmetatable({ half_y = body.half_x }, { __index = body }) or body -- a vehicle goes nose first
  local points, margin, way, arrives = {}, ELBOW_ROOM, search.run(navgrid.of(mover, ELBOW_ROOM), mover, goal, {}, toll)
  if not (arrives or roomy) then
    margin, way, arrives = 0, search.run(navgrid.of(body, 0), body, goal, {}, toll)
  end
  local from, shape = body, navgrid.shape(body, roomy and 0 or margin / 2 - 1e-4)
  local function is_straight(to)
    local dx, dy = to.x - from.x, to.y - from.y
    local z = ground.walk(shape, from.x, from.y, from.z, dx, dy, ground.STEP, body, target)
    return z and math.abs(z - (to.z or z)) <= ground.STEP and not brushes(body, avoided, from.x, from.y, from.z, dx, dy)
  end
  while arrives and way and not is_straight(goal) do
    local later = way.next
    while later and (roomy or later == way.next) do -- a vehicle takes the furthest that it can, and a walker looks less far
      way, later = is_straight(later) and later or way, later.next
    end
    points[#points + 1], from, way = { way.x, way.y }, way, way.next
  end
  points[#points + 1] = arrives and { x, y } or nil
  return json.encode(points)
end

return routes
