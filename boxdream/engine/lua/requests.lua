-- What the host can ask of the VM. Arguments are plain Lua values, and answers are strings.
local baseline, env, events, faults = require "baseline", require "api", require "events", require "faults"
local guard, maps, news, restore = require "guard", require "maps", require "news", require "restore"
local journal, snapshot, state, tick = require "journal", require "snapshot", require "state", require "tick"

local requests = { snapshot = snapshot.write, report = news.report }

--- Run a world's file, and start it or take it up from `saved`.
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
  if edited or not saved then
    guard.count(true)
    maps.place()
    if not saved then tick.hook("start") end
    tick.settle()
  end
  return "{}"
end

function requests.introduce() return news.write(true) end

function requests.tick(...)
  tick.step(...)
  return news.write()
end

function requests.lint() return require("lint")() end

function requests.scenarios(source)
  journal.transcript = {}
  return require("scenarios").read(source)
end

function requests.resume(index) return require("scenarios").resume(index) end

function requests.fault() return faults.describe(table.unpack(guard.failure, 1, 3)) end

return requests
