-- What the host can ask of the VM. Arguments are plain Lua values, and answers are strings.
local baseline, env, events, faults = require "baseline", require "api", require "events", require "faults"
local entities = require "entities"
local guard, maps, news, restore = require "guard", require "maps", require "news", require "restore"
local journal, snapshot, state, tick = require "journal", require "snapshot", require "state", require "tick"

local requests = { snapshot = snapshot.write, report = news.report }

local resumed, unchanged, placed

--- Run a world's file, to start it or take it up from `saved`. The worker goes on with `place`, `start` and
--- `introduce`: apart, so that the engine's own bulk work does not count against the time that rules may take.
function requests.load(source, seed, colors, saved, edited)
  state.source, state.colors, state.play.random = source, colors, seed
  local chunk, problem = load(source, guard.WORLD, "t", env)
  if not chunk then error(problem, 0) end
  guard.count(true)
  guard.run("the top level", chunk)
  guard.count(false)
  state.loading = false
  baseline.take()
  if saved then
    events.discard()
    guard.enter("the saved state")
    restore(saved, edited)
  end
  resumed, unchanged = saved, saved and not edited
  return "{}"
end

function requests.place()
  placed = unchanged and {} or maps.place()
  return "{}"
end

function requests.start()
  guard.count(true)
  for _, body in ipairs(placed) do
    entities.call(body, "on_spawn")
  end
  if not resumed then tick.hook("start") end
  if not unchanged then tick.settle() end
  resumed, placed = nil, nil
  return "{}"
end

function requests.introduce() return news.write(true) end

function requests.tick(...)
  tick.step(...)
  return news.write()
end

--- Each entity that has hooks just now, with their names.
function requests.hooks()
  local listed = {}
  for _, body in ipairs(state.bodies) do
    local names = {}
    for _, name in ipairs { "on_tick", "on_touch", "on_use", "on_hit" } do
      names[#names + 1] = body.fields[name] and name or nil
    end
    listed[#listed + 1] = names[1] and { body.id, names } or nil
  end
  return require("json").encode(listed)
end

function requests.lint() return require("lint")() end

function requests.scenarios(source)
  journal.transcript = {}
  return require("scenarios").read(source)
end

function requests.resume(index) return require("scenarios").resume(index) end

function requests.fault() return faults.describe(table.unpack(guard.failure, 1, 3)) end

return requests
