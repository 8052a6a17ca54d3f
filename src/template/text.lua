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

---Beyond this number, a float cannot hold every whole number.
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

---@param typed string trimmed
---@param float number its value, which may have been rounded
---@return number? exact nil if it is a whole number that this Lua cannot hold
local function without_rounding(typed, float)
  local sign, digits = typed:match("^([+-]?)0*([0-9]+)%.?0*$")
  local hex = typed:match("^0[xX]0*([0-9a-fA-F]+)$")
  if not (digits or hex) then
    return float
  end
  local whole = hex and "0x" .. hex or (sign == "-" and "-" or "") .. digits
  local integer = tonumber(whole)
  -- A hexadecimal integer wraps around.
  if math_type and integer and math_type(integer) == "integer" and integer + 0.0 == float then
    return integer
  elseif hex then
    return #hex:gsub("0+$", "") <= 13 and float or nil
  end
  return ("%.0f"):format(float) == whole and float or nil
end

---@param typed string
---@param default number
---@return number?
---@return string? needed
local function read_number(typed, default)
  local number = float_of(trimmed(typed))
  if not number or number == 1 / 0 or number == -1 / 0 then
    return nil, "a number such as 1.5"
  elseif number >= MAX_EXACT or number <= -MAX_EXACT then
    local exact = without_rounding(trimmed(typed), number)
    return exact,
      not exact and "a number that this Lua can hold without rounding (keep a long id as a string)" or nil
  elseif math_type and to_integer and math_type(default) == "integer" then
    return to_integer(number) or number
  end
  return number
end

---@param vector any
---@param name string
---@return boolean
local function has_axis(vector, name)
  if type(vector) == "table" then
    return type(vector[name]) == "number"
  end
  -- An FFI struct raises for a field that it lacks.
  return type(select(
    2,
    pcall(function()
      return vector[name]
    end)
  )) == "number"
end

---@param default any a table, or FFI data
---@return any[]? axes its keys in order, if it is a vector
local function axes_of(default)
  local axes = {}
  for _, names in ipairs(NAMED_AXES) do
    while names[#axes + 1] and has_axis(default, names[#axes + 1]) do
      axes[#axes + 1] = names[#axes + 1]
    end
    if axes[2] then
      return axes
    end
    axes[1] = nil
  end
  for position = 1, type(default) == "table" and #default or 0 do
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
    return "a " .. type(vector)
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
    return read_number(typed, default)
  elseif kind == "boolean" then
    local boolean = BOOLEANS[typed]
    if boolean == nil then
      boolean = BOOLEANS[trimmed(typed):lower()]
    end
    return boolean, boolean == nil and "true, false, 1 or 0" or nil
  elseif kind == "table" or kind == "cdata" then
    return default, fill_vector(typed, default)
  end
  return nil, "a " .. kind
end

return text
