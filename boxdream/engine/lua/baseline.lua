-- The world as its top level left it: every function, table and file-level local, each under a lasting name.
--
-- A snapshot holds only how these differ from the baseline. So a reload, which lays a snapshot over an edited
-- file, carries over what play has changed and takes the rest from the edit.
local guard, state, values = require "guard", require "state", require "values"

local baseline = {
  objects = {}, -- name to function or table
  tables = {}, -- { name, table, contents, meta }, in the order found
  locals = {}, -- { name, holder, index, value }: a file-level local is an upvalue of the functions that use it
}

local AUDITED_PER_TICK = 300
local named, taken = values.named, {}

local function unique(name)
  name = #name > 200 and name:sub(1, 100) .. "..." .. name:sub(-90) or name
  taken[name] = (taken[name] or 0) + 1
  return taken[name] == 1 and name or name .. " #" .. taken[name]
end

local queue, first, upvalues = {}, 1, {}

local function meet(object, name)
  local sort = type(object)
  if
    named[object]
    or not (sort == "function" or sort == "table")
    or state.body_of[object]
    or values.is_frozen(object)
  then
    return
  end
  name = unique(name)
  named[object], baseline.objects[name], queue[#queue + 1] = name, object, object
end

local function explore()
  while queue[first] do
    local object = queue[first]
    local name = named[object]
    first = first + 1
    if values.is_plain(object) then
      local contents, meta = {}, debug.getmetatable(object)
      for _, key in ipairs(values.keys(object)) do
        contents[key] = rawget(object, key)
        meet(contents[key], name .. values.step(key))
      end
      if object ~= state.globals then meet(meta, name .. " metatable") end
      baseline.tables[#baseline.tables + 1] = { name = name, table = object, contents = contents, meta = meta }
    elseif type(object) == "function" and debug.getinfo(object, "S").source == guard.WORLD then
      for index = 1, debug.getinfo(object, "u").nups do
        local variable, value = debug.getupvalue(object, index)
        local id = debug.upvalueid(object, index)
        if not upvalues[id] then
          upvalues[id] = {
            name = unique("variable " .. variable),
            variable = variable,
            holder = object,
            index = index,
            value = value,
          }
          baseline.locals[#baseline.locals + 1] = upvalues[id]
          meet(value, "local " .. variable)
        end
      end
    end
  end
end

--- Call once, when the top level has run.
function baseline.take()
  for _, name in ipairs(values.keys(state.builtins)) do
    meet(state.builtins[name], name)
  end
  for _, name in ipairs(values.keys(state.methods)) do
    meet(state.methods[name], "method " .. name)
  end
  meet(state.globals, "globals")
  explore()
  for _, sort in ipairs { "kinds", "actions", "sequences" } do
    for _, name in ipairs(values.keys(state[sort])) do
      meet(state[sort][name].declared, sort .. " " .. name)
    end
  end
  for _, name in ipairs(values.keys(state.handlers)) do
    for _, handler in ipairs(state.handlers[name]) do
      meet(handler.run, "on " .. name)
    end
  end
  for _, map in ipairs(state.maps) do
    meet(map.declared, "map")
  end
  explore()
  -- Functions that the top level stored in the state itself, but not the tables round them, which are saved whole.
  local seen = {}
  local function functions_in(v, name)
    if type(v) == "function" then return meet(v, name) end
    if not values.is_plain(v) or seen[v] or named[v] then return end
    seen[v] = true
    for _, key in ipairs(values.keys(v)) do
      functions_in(rawget(v, key), name .. values.step(key))
    end
  end
  functions_in(state.game, "game")
  for _, body in ipairs(state.bodies) do
    functions_in(body.fields, "entity " .. body.id)
  end
  explore()
end

function baseline.read(slot) return select(2, debug.getupvalue(slot.holder, slot.index)) end

local function inspect(v, walk, what, key)
  if type(v) == "string" or type(v) == "boolean" then return end
  local path, reason, line = values.flaw(v, walk)
  if path then guard.fail_at(line or guard.line_of(key, 1), "%s%s%s %s", what, key, path, reason) end
end

--- Look for what cannot be saved where no proxy sees it stored: in locals, and inside plain tables.
--- This runs every tick, or less often in proportion to the data once there is much of it.
function baseline.audit()
  local play = state.play
  if play.tick < play.audit_at then return end
  guard.enter(nil)
  local walk = { seen = {}, count = 0, finite = true }
  for key, value in next, state.game do
    inspect(value, walk, "game.", key)
  end
  for _, body in ipairs(state.bodies) do
    if body.heard and next(body.heard) then -- it holds a table
      for key, value in next, body.fields do
        if values.is_plain(value) and key ~= "states" then inspect(value, walk, body.kind.name .. ".", key) end
      end
    end
  end
  walk.finite = false
  for _, slot in ipairs(baseline.locals) do
    inspect(baseline.read(slot), walk, "the local ", slot.variable)
  end
  for key, value in next, state.globals do
    inspect(value, walk, "the global ", key)
  end
  play.audit_at = play.tick + 1 + walk.count // AUDITED_PER_TICK
end

return baseline
