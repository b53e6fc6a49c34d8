-- Finding a way round walls: A* on a half-metre grid that is probed only where the search goes.
local space, state = require "space", require "state"

local paths = {}

local GRID, MAX_NODES, CLIMB, REPLAN = 0.5, 8000, 0.5, 2 * state.RATE
local abs, floor, sqrt = math.abs, math.floor, math.sqrt
local nearby, cache, cached_version = {}, {}, nil

--- Whether a square of `radius` can slide straight from (x, y) by (dx, dy), at the body's height.
local function clear(body, radius, x, y, dx, dy, goal)
  local square = { half_x = radius, half_y = radius, reach_x = radius, reach_y = radius, sin = 0, cos = 1 }
  local pieces = (abs(dx) + abs(dy)) // 6 + 1
  local step_x, step_y = dx / pieces, dy / pieces
  for piece = 0.5, pieces do
    for i = 1, space.within(
      x + step_x * piece,
      y + step_y * piece,
      abs(step_x) / 2 + radius,
      abs(step_y) / 2 + radius,
      nearby,
      body
    ) do
      local other = nearby[i]
      if
        other.blocks
        and other ~= goal
        and other.top > body.z + CLIMB
        and other.z < body.top
        and space.sweep(square, x, y, dx, dy, other, 0)
      then
        return false
      end
    end
  end
  return true
end

local function push(heap, node)
  local at = #heap + 1
  while at > 1 and heap[at // 2].guess > node.guess do
    heap[at], at = heap[at // 2], at // 2
  end
  heap[at] = node
end

local function pop(heap)
  local first, last, at = heap[1], table.remove(heap), 1
  if not heap[1] then return first end
  while heap[2 * at] do
    local child = heap[2 * at + 1] and heap[2 * at + 1].guess < heap[2 * at].guess and 2 * at + 1 or 2 * at
    if heap[child].guess >= last.guess then break end
    heap[at], at = heap[child], child
  end
  heap[at] = last
  return first
end

--- Whether each grid point is free, remembered until something that blocks moves.
local function prober(body, radius)
  if cached_version ~= space.version then
    cache, cached_version = {}, space.version
  end
  local key = ("%q %q %q"):format(radius, body.z, body.top)
  cache[key] = cache[key] or {}
  local known = body.blocks and {} or cache[key]
  return function(column, row)
    local id = column * 1048576 + row
    if known[id] == nil then known[id] = clear(body, radius, column * GRID, row * GRID, 0, 0) end
    return known[id]
  end
end

--- The corners of a way to (x, y), last first, and whether it gets there. If not, it ends as near as it can.
local function search(body, radius, x, y, goal)
  local free, heap, costs, nearest = prober(body, math.max(radius, GRID * 0.51)), {}, {}, nil
  local arrival = GRID * 1.5 + (goal and goal.blocks and math.max(goal.reach_x, goal.reach_y) + radius or 0)
  local function visit(column, row, cost, from)
    local id = column * 1048576 + row
    if costs[id] and costs[id] <= cost then return end
    local dx, dy = column * GRID - x, row * GRID - y
    local left = sqrt(dx * dx + dy * dy)
    costs[id] = cost
    push(heap, { column = column, row = row, cost = cost, from = from, left = left, guess = cost + left * 1.2 })
  end
  for column = floor(body.x / GRID), floor(body.x / GRID) + 1 do
    for row = floor(body.y / GRID), floor(body.y / GRID) + 1 do
      if free(column, row) then visit(column, row, 0) end
    end
  end
  local arrived = false
  for _ = 1, MAX_NODES do
    local node = pop(heap)
    if not node then break end
    local column, row = node.column, node.row
    arrived = node.left <= arrival
      and clear(body, 0, column * GRID, row * GRID, x - column * GRID, y - row * GRID, goal)
    if arrived or not nearest or node.left < nearest.left then nearest = node end
    if arrived then break end
    if node.cost >= 0 and costs[column * 1048576 + row] == node.cost then
      costs[column * 1048576 + row] = -1
      for dc = -1, 1 do
        for dr = -1, 1 do
          if free(column + dc, row + dr) and (dc * dr == 0 or (free(column + dc, row) and free(column, row + dr))) then
            visit(column + dc, row + dr, node.cost + GRID * (dc * dr == 0 and 1 or 1.4142), node)
          end
        end
      end
    end
  end
  local corners = {}
  while nearest do
    corners[#corners + 1], corners[#corners + 2], nearest = nearest.column * GRID, nearest.row * GRID, nearest.from
  end
  return corners, arrived
end

--- The point to head for next on the way to (x, y), and whether there is a way.
function paths.next(body, x, y, goal)
  local own, radius = body.own, math.max(body.half_x, body.half_y)
  if clear(body, radius - 0.01, body.x, body.y, x - body.x, y - body.y, goal) then
    own.path = nil
    return x, y, true
  end
  local path, tick = own.path, state.play.tick
  if not path or tick >= path.stale or (abs(path.x - x) + abs(path.y - y) > 2 and tick >= path.stale - REPLAN + 8) then
    local corners, arrives = search(body, radius + 0.01, x, y, goal)
    path = { x = x, y = y, corners = corners, arrives = arrives, stale = tick + REPLAN }
    own.path = path
  end
  local corners = path.corners
  for _ = 1, 3 do -- cut corners
    local n = #corners
    if n < 4 or not clear(body, radius - 0.001, body.x, body.y, corners[n - 3] - body.x, corners[n - 2] - body.y) then
      break
    end
    corners[n], corners[n - 1] = nil, nil
  end
  return corners[#corners - 1] or x, corners[#corners] or y, path.arrives
end

return paths
