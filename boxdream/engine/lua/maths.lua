-- Functions that give the same bits on every machine, unlike the C library's, and the seeded generator.
local guard, state = require "guard", require "state"

local maths = {}

local floor, sqrt, abs, pi, huge = math.floor, math.sqrt, math.abs, math.pi, math.huge
local LN2 = 0.6931471805599453

--- The sine and cosine of `quarters` right angles plus `x` radians, with x within 45 degrees.
local function turned(quarters, x)
  local q = x * x
  local sin = x
    * (1 - q / 6 * (1 - q / 20 * (1 - q / 42 * (1 - q / 72 * (1 - q / 110 * (1 - q / 156 * (1 - q / 210)))))))
  local cos = 1
    - q
      / 2
      * (1 - q / 12 * (1 - q / 30 * (1 - q / 56 * (1 - q / 90 * (1 - q / 132 * (1 - q / 182 * (1 - q / 240)))))))
  quarters = quarters % 4
  if quarters == 0 then return sin, cos end
  if quarters == 1 then return cos, 0 - sin end
  if quarters == 2 then return 0 - sin, -cos end
  return -cos, sin
end

--- Exact at right angles.
function maths.sin_cos(degrees)
  local quarters = (degrees + 45.0) // 90
  return turned(quarters, (degrees - quarters * 90) * (pi / 180))
end

local function of_radians(x)
  local quarters = (x + pi / 4) // (pi / 2)
  return turned(quarters, x - quarters * (pi / 2))
end

local function atan(y, x)
  x = x or 1
  if x == 0 and y == 0 then return 0.0 end
  local steep = y * y > x * x
  local t = steep and x / y or y / x
  if t < 0 then t = -t end
  t = t / (1 + sqrt(1 + t * t))
  t = t / (1 + sqrt(1 + t * t))
  local q = t * t
  local sum = 1 / 11 - q * (1 / 13 - q * (1 / 15 - q * (1 / 17 - q * (1 / 19 - q / 21))))
  local angle = 4 * t * (1 - q * (1 / 3 - q * (1 / 5 - q * (1 / 7 - q * (1 / 9 - q * sum)))))
  if steep then angle = pi / 2 - angle end
  if x < 0 then angle = pi - angle end
  return y < 0 and -angle or angle
end

--- The yaw that faces along (dx, dy).
function maths.yaw(dx, dy) return atan(-dx, dy) * (180 / pi) % 360 end

local function exp(x)
  if not (abs(x) < 709) then return x > 0 and huge or x < 0 and 0.0 or x end
  local twos = floor(x / LN2 + 0.5)
  local rest, sum = x - twos * LN2, 1
  for n = 14, 1, -1 do
    sum = 1 + sum * rest / n
  end
  return math.ldexp(sum, twos)
end

local function log(x, base)
  if base then
    local power = log(x) / log(base)
    local whole = (power + 0.5) // 1
    return abs(power - whole) < 1e-14 and whole or power
  end
  if not (x > 0 and x < huge) then return math.log(x) end
  local mantissa, twos = math.frexp(x)
  if mantissa < 0.7 then
    mantissa, twos = mantissa * 2, twos - 1
  end
  local t, sum = (mantissa - 1) / (mantissa + 1), 0
  for n = 23, 1, -2 do
    sum = 1 / n + sum * t * t
  end
  return twos * LN2 + 2 * t * sum
end

local function bits() -- SplitMix64
  local z = state.play.random + 0x9E3779B97F4A7C15
  state.play.random = z
  z = (z ~ (z >> 30)) * 0xBF58476D1CE4E5B9
  z = (z ~ (z >> 27)) * 0x94D049BB133111EB
  return z ~ (z >> 31)
end

local function random(low, high)
  if low == nil then return (bits() >> 11) / (1 << 53) end
  if high == nil then
    low, high = 1, low
  end
  low, high = math.type(low) and math.tointeger(low), math.type(high) and math.tointeger(high)
  if not (low and high) then
    guard.fail("random takes whole numbers. For a fraction, write low + random() * (high - low).")
  end
  if low > high or high - low + 1 <= 0 then guard.fail("random cannot choose from %d to %d.", low, high) end
  return low + (bits() >> 1) % (high - low + 1)
end

--- What replaces the C library's functions in a world's `math`.
maths.library = {
  sin = function(x) return (of_radians(x)) end,
  cos = function(x) return (select(2, of_radians(x))) end,
  tan = function(x)
    local sin, cos = of_radians(x)
    return sin / cos
  end,
  asin = function(x) return atan(x, sqrt(1 - x * x)) end,
  acos = function(x) return atan(sqrt(1 - x * x), x) end,
  atan = atan,
  exp = exp,
  log = log,
  random = random,
  randomseed = function(seed)
    state.play.random = math.tointeger(seed) or guard.fail("randomseed takes a whole number.")
  end,
}

return maths
