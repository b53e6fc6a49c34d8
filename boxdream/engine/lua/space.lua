-- Where bodies are: a grid for finding neighbours, and oriented boxes against boxes and rays.
--
-- Each cell lists its bodies in id order, so no result depends on the order in which they came.
local maths = require "maths"

local space = { version = 0 } -- changes whenever something that blocks a path does

local CELL, WIDEST, FLUSH = 2, 256, 1e-7
local abs, huge = math.abs, math.huge
local cells, giants, stamp = {}, {}, 0

local function insert(list, body)
  local at, id = #list, body.id
  while at > 0 and list[at].id > id do
    list[at + 1], at = list[at], at - 1
  end
  list[at + 1] = body
end

local function discard(list, body)
  for i = #list, 1, -1 do
    if list[i] == body then return table.remove(list, i) end
  end
end

function space.lift(body)
  if not body.column then return end
  if body.blocks then space.version = space.version + 1 end
  if body.giant then
    discard(giants, body)
  else
    for column = body.column, body.last_column do
      for row = body.row, body.last_row do
        local key = column * 1048576 + row
        discard(cells[key], body)
        if not cells[key][1] then cells[key] = nil end
      end
    end
  end
  body.column = nil
end

--- Follow a change of position.
function space.place(body)
  local fields = body.fields
  local x, y, reach_x, reach_y = fields.x, fields.y, body.reach_x, body.reach_y
  body.x, body.y, body.z, body.top = x, y, fields.z, fields.z + body.height
  if body.away then return end
  if body.blocks then space.version = space.version + 1 end
  local column, last_column, row, last_row =
    (x - reach_x) // CELL, (x + reach_x) // CELL, (y - reach_y) // CELL, (y + reach_y) // CELL
  if column == body.column and row == body.row and last_column == body.last_column and last_row == body.last_row then
    return
  end
  space.lift(body)
  body.column, body.last_column, body.row, body.last_row = column, last_column, row, last_row
  body.giant = (last_column - column + 1) * (last_row - row + 1) > WIDEST or nil
  if body.giant then return insert(giants, body) end
  for c = column, last_column do
    for r = row, last_row do
      local list = cells[c * 1048576 + r]
      if list then
        insert(list, body)
      else
        cells[c * 1048576 + r] = { body }
      end
    end
  end
end

--- Follow a change of size, yaw or solidity.
function space.shape(body)
  local fields = body.fields
  local size = fields.size
  if body.blocks then space.version = space.version + 1 end
  body.half_x, body.half_y, body.height = size[1] / 2, size[2] / 2, size[3]
  -- Flags are nil and not false where that keeps a body within 32 keys, which halves its size.
  body.solid, body.blocks = fields.solid, fields.solid and not fields.speed or nil
  -- A walker with a square footprint keeps its box unturned, so that looking round never pushes it off a wall.
  body.steady = fields.speed and body.half_x == body.half_y
  local sin, cos = maths.sin_cos(body.steady and 0 or fields.yaw)
  body.sin, body.cos, body.turned = sin, cos, sin ~= 0 and cos ~= 0 or nil
  body.reach_x = abs(cos) * body.half_x + abs(sin) * body.half_y
  body.reach_y = abs(sin) * body.half_x + abs(cos) * body.half_y
  space.place(body)
end

--- Fill `found` with the bodies whose bounds meet a rectangle, apart from `except`. Returns how many.
function space.within(x, y, reach_x, reach_y, found, except)
  local count, mark = 0, stamp + 1
  stamp = mark
  if except then except.stamp = mark end
  local list = giants
  local column, last_column = (x - reach_x) // CELL, (x + reach_x) // CELL
  local first_row, last_row = (y - reach_y) // CELL, (y + reach_y) // CELL
  local row = first_row
  while true do
    for i = 1, list and #list or 0 do
      local body = list[i]
      local dx, limit = body.x - x, body.reach_x + reach_x
      if dx <= limit and -dx <= limit and body.stamp ~= mark then
        local dy, limit_y = body.y - y, body.reach_y + reach_y
        if dy <= limit_y and -dy <= limit_y then
          count, body.stamp = count + 1, mark
          found[count] = body
        end
      end
    end
    if row > last_row then
      column, row = column + 1, first_row
    end
    if column > last_column then return count end
    list, row = cells[column * 1048576 + row], row + 1
  end
end

space.POINT = { half_x = 0, half_y = 0, reach_x = 0, reach_y = 0, sin = 0, cos = 1 }

--- Slide footprint `a` from (x, y) by (dx, dy), on every separating axis, against footprint `b` grown by `margin`.
--- Returns nothing if they never meet. Else: the share of the way, b's normal, and how deep they already overlap.
function space.sweep(a, x, y, dx, dy, b, margin)
  local px, py, turned = b.x - x, b.y - y, a.turned or b.turned
  local enter, leave, depth, nx, ny = -1, huge, huge, 0, 0
  for axis = 1, turned and 4 or 2 do
    local ux, uy, reach
    if turned then
      local own = axis <= 2 and b or a
      if axis % 2 == 1 then
        ux, uy = own.cos, own.sin
      else
        ux, uy = -own.sin, own.cos
      end
      reach = abs(ux * a.cos + uy * a.sin) * a.half_x
        + abs(uy * a.cos - ux * a.sin) * a.half_y
        + abs(ux * b.cos + uy * b.sin) * b.half_x
        + abs(uy * b.cos - ux * b.sin) * b.half_y
        + margin
    elseif axis == 1 then
      ux, uy, reach = 1, 0, a.reach_x + b.reach_x + margin
    else
      ux, uy, reach = 0, 1, a.reach_y + b.reach_y + margin
    end
    local gap, closing = px * ux + py * uy, dx * ux + dy * uy
    if gap < 0 then
      ux, uy, gap, closing = -ux, -uy, -gap, -closing
    end
    local apart = gap - reach
    if apart > -FLUSH then
      if closing < 1e-12 or apart > closing then return nil end
      local at = apart > 0 and apart / closing or 0
      if at > enter then
        enter, nx, ny = at, -ux, -uy
      end
    elseif enter < 0 and -apart < depth then
      depth, nx, ny = -apart, -ux, -uy
    end
    local out = closing > 0 and (gap + reach) / closing or closing < 0 and apart / closing or huge
    if out < leave then leave = out end
  end
  if enter < 0 then return 0, nx, ny, depth end
  if enter < leave then return enter, nx, ny, 0 end
end

local function span(enter, leave, start, change, low, high)
  if change == 0 then return (start < low or start > high) and huge or enter, leave end
  local a, b = (low - start) / change, (high - start) / change
  if a > b then
    a, b = b, a
  end
  return a > enter and a or enter, b < leave and b or leave
end

--- The share of a segment at which it enters a body, if it does.
function space.pierce(body, x, y, z, dx, dy, dz)
  local px, py, sin, cos = x - body.x, y - body.y, body.sin, body.cos
  local enter, leave = span(0, 1, px * cos + py * sin, dx * cos + dy * sin, -body.half_x, body.half_x)
  enter, leave = span(enter, leave, py * cos - px * sin, dy * cos - dx * sin, -body.half_y, body.half_y)
  enter, leave = span(enter, leave, z, dz, body.z, body.top)
  return enter <= leave and enter or nil
end

local passed = {}

--- The first body on a segment with the flag `having` ("solid" or "blocks"), and the share of the way to it.
function space.ray(x, y, z, dx, dy, dz, having, except, except_too)
  local pieces = (abs(dx) + abs(dy)) // 4 + 1
  local step_x, step_y, nearest, first = dx / pieces, dy / pieces, huge, nil
  for piece = 1, pieces do
    local middle_x, middle_y = x + step_x * (piece - 0.5), y + step_y * (piece - 0.5)
    for i = 1, space.within(middle_x, middle_y, abs(step_x) / 2, abs(step_y) / 2, passed, except) do
      local body = passed[i]
      local at = body[having] and body ~= except_too and space.pierce(body, x, y, z, dx, dy, dz)
      if at and at < nearest then
        nearest, first = at, body
      end
    end
    if nearest <= piece / pieces then break end
  end
  return first, nearest
end

local function eye(body) return body.z + body.height * 0.9 end

--- Line of sight, from a's eye to b's. Solids block it, unless they walk.
function space.sees(a, b)
  local dx, dy, dz = b.x - a.x, b.y - a.y, eye(b) - eye(a)
  return not space.ray(a.x, a.y, eye(a), dx, dy, dz, "blocks", a, b)
end

return space
