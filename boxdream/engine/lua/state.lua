-- What the engine's modules share. One Lua VM runs one world.
return {
  RATE = 30,
  source = "",
  loading = true, -- the file's top level is running

  -- Declared by the world, and fixed once it has loaded.
  settings = {},
  kinds = {},
  maps = {},
  actions = {},
  handlers = {},
  sequences = {},

  -- The engine's side of each entity is its body. `fields` is what rules see, through the proxy `entity`.
  bodies = {}, -- in id order
  by_id = {},
  body_of = setmetatable({}, { __mode = "k" }),
  backing = setmetatable({}, { __mode = "k" }), -- the table behind each proxy
  game = {},
  globals = {},
  builtins = {},

  -- Plain data, saved as it stands.
  play = { tick = 0, last_id = 0, pitch = 0.0, random = 0, timers = {}, running = {}, cells = {}, audit_at = 0 },
}
