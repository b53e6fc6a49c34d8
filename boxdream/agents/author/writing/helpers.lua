-- Functions that are copied into a world when its written rules need them. Blank lines separate them.

local function living(name)
  local count = 0
  for _, other in ipairs(all(name)) do
    if (other.hp or 1) > 0 then count = count + 1 end
  end
  return count
end

local function closed(name)
  local count = 0
  for _, other in ipairs(all(name)) do
    if other.state ~= "open" then count = count + 1 end
  end
  return count
end

local function all_used(name)
  for _, other in ipairs(all(name)) do
    if not other.used then return false end
  end
  return true
end

--- The nearest of that kind, if `self` has come up to it.
local function is_at(self, name, gap)
  local place = self:find_nearest(name)
  return place and self:distance(place) < math.max(place.size[1], place.size[2]) / 2 + (gap or 2.5) and place
end

--- True as `self` comes up to one of that kind.
local function arrives(self, name)
  local was_there = self.arrived
  self.arrived = is_at(self, name) and true
  return self.arrived and not was_there
end

--- The first step that is not done, of those for one deed if it is given. Then its number, and its count so far.
local function next_step(deed)
  for i, step in ipairs(QUEST) do
    local count = game["step " .. i] or 0
    if count < (step.needs or 1) and step.deed == (deed or step.deed) then return step, i, count end
  end
end

local function must_wait(deed)
  local step, i = next_step(deed)
  for _, earlier in ipairs(step and step.after or {}) do
    local _, at = next_step(earlier)
    if at and at < i then return true end
  end
  return false
end

local function is_due(deed) return next_step(deed) and not must_wait(deed) end

local function remind()
  say((next_step() or {}).hint or VICTORY)
  return true
end

--- Counts a deed towards its step. The last step wins.
local function advance(deed, amount)
  if not is_due(deed) then return end
  local step, i, count = next_step(deed)
  game["step " .. i] = count + (amount or 1)
  if next_step(deed) == step then return end
  reward(1)
  local following = next_step()
  if not following then return win(VICTORY) end
  sound "power"
  say(following.hint)
  if following.level ~= step.level then enter(following.level) end
end

--- In place of `win`, for what won the game before it had a quest.
local function achieved(words)
  VICTORY = words or VICTORY
  advance "first goal"
end

local function things_to_do()
  local hints = {}
  for _, step in ipairs(QUEST) do
    local due, _, count = next_step(step.deed)
    if due == step and not must_wait(step.deed) and #hints < 3 then
      hints[#hints + 1] = step.needs and ("%s %d/%d"):format(step.hint, count // 1, step.needs // 1) or step.hint
    end
  end
  return table.concat(hints, "  ·  ")
end

--- False, with nothing taken, if the player has too few.
local function hand_over(name, count)
  if player:count_of(name) < count then return false end
  for _ = 1, count do player:drop(name):remove() end
  return true
end

local function clock(seconds)
  seconds = math.max(math.ceil(seconds), 0)
  return ("%d:%02d"):format(seconds // 60, seconds % 60)
end

local function chase(self, range)
  if self:distance(player) < (range or math.huge) then self:go_to(player) end
end

local function strike(self, target)
  local reach = math.max(self.size[1], self.size[2]) * 0.7 + math.max(target.size[1], target.size[2]) / 2 + 0.4
  if self:distance(target) < reach and self:cooldown("strike", 1) then target:hurt(self.damage, self) end
end

local function follow(self)
  if self:distance(player) > 1.5 then self:go_to(player) end
end

--- It slides on for a moment, straight away from the player along x or y.
local function shove(self)
  local dx, dy = self.x - player.x, self.y - player.y
  if math.abs(dx) > math.abs(dy) then dx, dy = dx > 0 and 9 or -9, 0 else dx, dy = 0, dy > 0 and 9 or -9 end
  self.sliding = { x = self.x + dx, y = self.y + dy, ends = time + 0.3 }
end

--- For things that count only in their turn.
local function number(self)
  game[self.kind] = (game[self.kind] or 0) + 1
  self.number, self.label = game[self.kind], tostring(game[self.kind])
end

--- Puts it on the last of three ledges that rise from the south.
local function raise(self)
  for i = 1, 3 do spawn("ledge", { x = self.x, y = self.y + 2 * (i - 3), size = { 2, 2, 0.8 * i } }) end
  self.z = 2.4
end

local function once(name)
  local first = not game[name]
  game[name] = true
  return first
end

local function wander(self)
  self.home = self.home or { x = self.x, y = self.y }
  if self:cooldown("wander", 3) then self.goal = { x = self.home.x + random(-4, 4), y = self.home.y + random(-4, 4) } end
  self:move_toward(self.goal)
end

local function flee(self, from)
  if self:distance(from) < 7 then self:move_toward { 2 * self.x - from.x, 2 * self.y - from.y } end
end

--- On free ground, about `range` metres from `beside`.
local function spawn_near(name, beside, range)
  for _ = 1, 20 do
    local angle = random() * 2 * math.pi
    local spot = { x = beside.x + range * math.cos(angle), y = beside.y + range * math.sin(angle) }
    if beside:sees(spot) and not near(spot, 1.5, { solid = true })[1] then return spawn(name, spot) end
    range = range * 0.93
  end
  return spawn(name, beside)
end

local function thin_out(name, count)
  for _, other in ipairs(all(name)) do
    if count > 0 and other ~= player then
      count = count - 1
      other:remove()
    end
  end
end

local function scaled(size, by) return { size[1] * by, size[2] * by, size[3] * by } end

--- `traits` with more fields. A new `on_tick` follows the old. Other hooks go first, and stop the old by returning true.
local function extend(traits, more)
  local both = {}
  for name, value in pairs(traits) do both[name] = value end
  for name, new in pairs(more) do
    local old = traits[name]
    if type(old) ~= "function" then
      both[name] = new
    elseif name == "on_tick" then
      both[name] = function(self) old(self) new(self) end
    else
      both[name] = function(...) return new(...) or old(...) end
    end
  end
  return both
end
