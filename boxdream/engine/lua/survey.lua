-- What the bot asks about the world, beyond the news. It changes no state.
local ground, json, navgrid = require "ground", require "json", require "navgrid"
local rays, state = require "rays", require "state"

local survey = {}

local HOOKS = { "on_tick", "on_touch", "on_use", "on_hit" }

--- For each event or sequence that is under way, the ticks until it goes on. One that repeats is left out.
local function pending()
  local play, soonest = state.play, {}
  local function note(waiting, tick)
    if waiting.over or waiting.period then return end
    soonest[waiting.name] = math.min(tick - play.tick, soonest[waiting.name] or math.huge)
  end
  for tick, due in next, play.timers do
    for _, timer in ipairs(due) do
      note(timer, tick)
    end
  end
  for _, run in ipairs(play.running) do
    note(run, run.wake)
  end
  return soonest
end

function survey.world()
  local hooks, links, player = {}, {}, state.body_of[state.play.player]
  for _, body in ipairs(state.bodies) do
    local names = {}
    for _, name in ipairs(HOOKS) do
      names[#names + 1] = body.fields[name] and name or nil
    end
    hooks[#hooks + 1] = names[1] and { body.id, names } or nil
    links[#links + 1] = body.own.relations and { body.id, body.own.relations } or nil
  end
  return json.encode {
    hooks = hooks,
    links = links,
    pending = pending(),
    timed = rawget(state.globals, "tick") ~= nil or next(state.play.timers) ~= nil or state.play.running[1] ~= nil,
    pace = player and player.own.pace or 0,
    gravity = state.settings.gravity,
    void = state.floor < 0,
  }
end

--- Whether the player is in the air, how fast it rises, and whether it could walk by (dx, dy) without a drop.
function survey.footing(dx, dy)
  local body = state.body_of[state.play.player]
  local clear = ground.walk(navgrid.shape(body, -0.01), body.x, body.y, body.z, dx, dy, ground.STEP, body)
  return json.encode { body.own.airborne or false, body.own.rise or 0, clear ~= nil }
end

--- Whether a ray from the player's eye to the middle of the entity `id` meets no other solid first.
function survey.in_sight(id)
  local body, other = state.body_of[state.play.player], state.by_id[id]
  local eye = rays.eye(body)
  local dx, dy, dz = other.x - body.x, other.y - body.y, other.z + other.height / 2 - eye
  return json.encode(not rays.cast(body.x, body.y, eye, dx, dy, dz, "solid", body, other))
end

return survey
