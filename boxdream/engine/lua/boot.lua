-- The first chunk: it links the engine's modules and returns the one function that the worker calls.
local sources = ...
local loaded = {}

os.setlocale("C") -- string order and letter classes must not depend on the machine
python = nil

function require(name)
  loaded[name] = loaded[name] or assert(load(sources[name], "=engine/" .. name, "t"))()
  return loaded[name]
end

local guard, requests = require "guard", require "requests"

--- Returns JSON and packed motion, or false, after which the request "fault" says why.
return function(request, ...) return guard.protect(requests[request], ...) end
