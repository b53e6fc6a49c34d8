-- The checks know nothing of how a world was written. They find a thing by the words for it, in any language:
-- in its kind's name, or failing that in its label or its look. WORDS is the glossary beside the requests.

local named = {} -- the things that the request in hand names

local PLAIN = {}
for plain, accented in pairs { a = "áàâãä", c = "ç", e = "éèêë", i = "íìîï", n = "ñ", o = "óòôõö", u = "úùûü" } do
  for letter in accented:gmatch(utf8.charpattern) do PLAIN[letter] = plain end
end

local function split(text)
  local words = {}
  for word in text:gsub("(%l)(%u)", "%1 %2"):lower():gsub("\195.", PLAIN):gmatch "[%a\128-\255]+" do
    words[#words + 1] = word
  end
  return words
end

--- A long word may end a compound. A short one may not: a pirate is no rat.
local function means(found, word)
  if word:byte() > 127 then return found:find(word, 1, true) end
  return found:find((#word < 5 and "^" or "") .. word .. "e?[sn]?$")
end

local function mentions(found, names)
  for name in names:gmatch "%S+" do
    for word in (WORDS[name] or name):gmatch "%S+" do
      for _, candidate in ipairs(found) do
        if means(candidate, word) then return true end
      end
    end
  end
  return false
end

local LOOK, LABEL, PART, HEAD, ACTIVE = 2, 2.5, 3, 4, 1.5

--- How well a name says that this is the thing. The key in "orc_key" is its head, and the orc is only a part.
local function naming(thing, names)
  local kind = split(thing.kind)
  local head = { kind[#kind], table.concat(kind) }
  if mentions(head, names) then return HEAD end
  if WORDS[names] and mentions(head, table.concat(named, " ")) then return 0 end
  if mentions(kind, names) then return PART end
  if type(thing.label) == "string" and mentions(split(thing.label), names) then return LABEL end
  local look = split(thing.look)
  return mentions({ look[#look], table.concat(look) }, names) and LOOK or 0
end

local ranks = {}

--- What has rules goes before scenery of the same name.
local function rank(thing, names)
  if thing.player and not thing.drivable then return 0 end
  local key = ("%s/%s/%s/%s"):format(names, thing.kind, thing.look, tostring(thing.label))
  ranks[key] = ranks[key] or naming(thing, names)
  local has_rules = thing.on_touch or thing.on_use or thing.on_hit or thing.on_tick or thing.hp or thing.drivable
  local counts = ranks[key] == HEAD or (ranks[key] > 0 and not thing.speed)
  return ranks[key] + (has_rules and counts and ACTIVE or 0)
end

--- Those that fit best, of those that `keep` keeps, and whether they are only scenery of a like name or look.
local function things(names, keep)
  local found, best = {}, LOOK
  for _, thing in ipairs(all()) do
    local score = rank(thing, names)
    if score >= best and (not keep or keep(thing)) then
      if score > best then found, best = {}, score end
      found[#found + 1] = thing
    end
  end
  return found, best <= PART
end

local function is_seen(thing) return thing.visible ~= false end
local function is_unseen(thing) return thing.visible == false end

local noticed = {}

--- Tell the host of each named thing when it first shows, so that its look can be judged.
local function notice()
  for _, name in ipairs(named) do
    local found, is_scenery = {}, true
    if noticed[name] ~= "itself" then found, is_scenery = things(name, is_seen) end
    if found[1] and not (is_scenery and noticed[name]) then
      noticed[name] = is_scenery and "scenery" or "itself"
      print(("noticed %s %d"):format(name, found[1].id))
    end
  end
end

local function exactly(count, names)
  expect(#things(names), count)
  return (things(names))
end

local function some(names, least)
  expect(#things(names) >= (least or 1))
  return (things(names))
end

local function one(names) return some(names)[1] end
