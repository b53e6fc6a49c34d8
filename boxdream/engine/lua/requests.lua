-- What the host can ask of the VM. Arguments are plain Lua values, and answers are strings.
local baseline, env, events, faults = require "baseline", require "api", require "events", require "faults"
local entities, lengths, stdlib = require "entities", require "lengths", require "stdlib"
local guard, maps, news, restore = require "guard", require "maps", require "news", require "restore"
local journal, snapshot, state, tick = require "journal", require "snapshot", require "state", require "tick"
local cues, hints, levels, modules = require "cues", require "hints", require "levels", require "modules"

local requests = { snapshot = snapshot.write, report = news.report }

local resumed, unchanged, placed, read_maps

--- Run a world's file, to start it or take it up from `saved`. The worker goes on with `place`, `start` and
--- `introduce`: apart, so that the top level and the start each have a budget of their own.
--- `level` is the one to lay out, where there is no `saved` to tell.
function requests.load(source, seed, words, listed, level, saved, edited)
  state.words, state.colors, state.play.random = words, words.color, seed
  lengths.install(state.builtins)
  hints.note_verbs()
  modules.open(source, listed)
  modules.yield_verbs()
  local chunk = lengths.compile(source, guard.WORLD, env)
  if saved then
    guard.work("the saved state")
    level = restore.prepare(saved)
    guard.work()
  end
  guard.count(true)
  guard.run("the top level", chunk)
  guard.count(false)
  guard.work()
  state.loading = false
  baseline.take(modules.loaded)
  levels.choose(level)
  read_maps = edited and maps.read() -- as the file has them, whatever play has done to their tables
  if saved then
    events.discard()
    guard.work("the saved state")
    restore.apply(saved, edited)
    levels.choose(state.play.level)
    entities.lay_floor()
    if state.play.music and state.play.music ~= "" then cues.named("music", state.play.music) end
    stdlib.forget()
  end
  resumed, unchanged = saved, saved and not edited
  return "{}"
end

function requests.place()
  placed = unchanged and {} or maps.place(read_maps or maps.read())
  return "{}"
end

function requests.start()
  guard.count(true)
  for i, body in ipairs(placed) do
    guard.progress(i)
    entities.call(body, "on_spawn")
  end
  if not resumed then
    tick.hook("start")
    if not state.play.entering then levels.start() end
  end
  if not unchanged then tick.settle() end
  resumed, placed, read_maps = nil, nil, nil
  return "{}"
end

function requests.introduce() return news.write(true) end

function requests.recheck() return news.write(false, true) end

function requests.outline() return require("outline")() end

function requests.tick(...)
  tick.step(...)
  return news.write()
end

function requests.survey() return require("survey").world() end

function requests.footing(...) return require("survey").footing(...) end

function requests.in_sight(...) return require("survey").in_sight(...) end

function requests.route(...) return require("routes").find(...) end

function requests.lint() return require("lint")() end

function requests.scenarios(source)
  journal.transcript = { heard = {} }
  return require("scenarios").read(source)
end

function requests.resume(index) return require("scenarios").resume(index) end

function requests.fault() return faults.describe(table.unpack(guard.failure, 1, 4)) end

return requests
