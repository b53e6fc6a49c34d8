-- What has changed since the host last heard. The lists are emptied by `news`.
local guard = require "guard"

local journal = {}

local MAX_EVENTS, MAX_LINES, MAX_TEXT = 16, 200, 4000

function journal.reset()
  local transcript = journal.transcript -- kept only while a scenario runs
  if transcript then table.move(journal.said, 1, #journal.said, #transcript + 1, transcript) end
  journal.movers, journal.changed, journal.gone, journal.game = {}, {}, {}, {}
  journal.events, journal.said, journal.printed, journal.reward = {}, {}, {}, 0
end

--- The body's position or yaw is new, and so may its contacts be.
function journal.moved(body)
  body.own.stirred = true
  if not body.moved then
    body.moved = true
    journal.movers[#journal.movers + 1] = body
  end
end

function journal.touch(body, field)
  if not body.changes then
    body.changes = {}
    journal.changed[#journal.changed + 1] = body
  end
  body.changes[field] = true
end

function journal.set(body, field, value)
  body.fields[field] = value
  journal.touch(body, field)
end

--- For the inspector: something happened, in the rule that is running or in `rule`.
function journal.event(text, rule)
  local events = journal.events
  if #events < MAX_EVENTS then events[#events + 1] = { text:sub(1, 100), rule or guard.rule or "the engine" } end
end

function journal.clip(text) return text:sub(1, MAX_TEXT) end

function journal.write(lines, text)
  if #lines < MAX_LINES then
    lines[#lines + 1] = journal.clip(text)
  else
    lines[MAX_LINES + 1] = ("(lines past %d in one tick are left out)"):format(MAX_LINES)
  end
end

journal.reset()

return journal
