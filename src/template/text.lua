-- Reads the text of a level file as a value of the same type as a default.

local math_type, to_integer = math.type, math.tointeger

local BOOLEANS = { ["true"] = true, ["1"] = true, ["false"] = false, ["0"] = false }
local NAMED_AXES = { { "x", "y", "z", "w" }, { "r", "g", "b", "a" } }
local NO_BREAK_SPACE = "\194\160"

local text = {}

---@param typed string
---@return string
local function trimmed(typed)
  typed = typed:gsub(NO_BREAK_SPACE, " ")
  local first = typed:find("[^ \t-\r]")
  return first and typed:match(".*[^ \t-\r]", first) or ""
end

---Beyond this, a whole number is a float on every Lua.
local MAX_EXACT = 2 ^ 53

---`tonumber` is given only digits and an exponent: its point depends on the locale, and the rest on the Lua.
---@param typed string trimmed
---@return number?
local function float_of(typed)
  local hex = typed:match("^0[xX]([0-9a-fA-F]+)$")
  if hex then
    local number = 0.0
    for digit in hex:gmatch(".") do
      number = number * 16 + tonumber(digit, 16)
    end
    return number
  end
  local sign, whole, fraction, rest = typed:match("^([+-]?)([0-9]*)%.?([0-9]*)(.*)")
  local exponent = rest == "" and 0 or tonumber(rest:match("^[eE]([+-]?[0-9]+)$") or "")
  if not exponent or whole .. fraction == "" then
    return nil
  end
  exponent = exponent - #fraction
  return tonumber(
    ("%s%s%se%d"):format(
      sign,
      whole,
      fraction,
      exponent > 1e5 and 1e5 or exponent < -1e5 and -1e5 or exponent
    )
  )
end

---@param typed string
---@param default number
---@return number?
local function read_number(typed, default)
  local number = float_of(trimmed(typed))
  if not number or number == 1 / 0 or number == -1 / 0 then
    return nil
  elseif
    math_type
    and to_integer
    and math_type(default) == "integer"
    and number <= MAX_EXACT
    and number >= -MAX_EXACT
  then
    return to_integer(number) or number
  end
  return number
end

---@param default table
---@return any[]? axes its keys in order, if it is a vector
local function axes_of(default)
  local axes = {}
  for _, names in ipairs(NAMED_AXES) do
    while names[#axes + 1] and type(default[names[#axes + 1]]) == "number" do
      axes[#axes + 1] = names[#axes + 1]
    end
    if axes[2] then
      return axes
    end
    axes[1] = nil
  end
  for position = 1, #default do
    if type(default[position]) ~= "number" then
      return nil
    end
    axes[position] = position
  end
  return axes[1] and axes
end

---@param typed string
---@param vector table filled in place, so that it keeps its class
---@return string? needed
local function fill_vector(typed, vector)
  local axes = axes_of(vector)
  if not axes then
    return "a table"
  end
  typed = trimmed(typed)
  local brackets = typed:sub(1, 1) .. typed:sub(-1)
  if brackets == "()" or brackets == "[]" or brackets == "{}" then
    typed = typed:sub(2, -2)
  end
  local count = 0
  for item in (typed .. ","):gmatch("([^,]*),") do
    count = count + 1
    local axis = axes[count]
    local number = axis and read_number(item, vector[axis])
    if not number then
      count = 0
      break
    end
    vector[axis] = number
  end
  return count ~= #axes and #axes .. " numbers with commas between them" or nil
end

---@param typed string
---@param default any anything but a string
---@return any value
---@return string? needed what it should have been, if it does not fit
function text.read(typed, default)
  local kind = type(default)
  if kind == "number" then
    local number = read_number(typed, default)
    return number, not number and "a number such as 1.5" or nil
  elseif kind == "boolean" then
    local boolean = BOOLEANS[typed]
    if boolean == nil then
      boolean = BOOLEANS[trimmed(typed):lower()]
    end
    return boolean, boolean == nil and "true, false, 1 or 0" or nil
  elseif kind == "table" then
    return default, fill_vector(typed, default)
  end
  return nil, "a " .. kind
end

return text
