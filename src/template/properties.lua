-- Makes an instance's own copy of a script's defaults.
local deep_copy = require("support.deep_copy")
local dialects = require("support.dialects")
local identity = require("template.identity")
local is_callable = require("support.is_callable")
local host = require("support.host")

local pairs = host.pairs

---A chain of inheritance this long is taken for a cycle.
local MAX_BASES = 100

local copy_natively, copy_in_lua = deep_copy.natively, deep_copy.in_lua

local properties = {}

---@param metatable any
---@return table? base the table of defaults that it makes others inherit from. A library's class has methods instead
local function base_of(metatable)
  local base = type(metatable) == "table" and rawget(metatable, "__index")
  if type(base) ~= "table" then
    return nil
  end
  local dialect = dialects.of(base)
  local is_of_library = dialect and (dialect ~= dialects.plain or is_callable(base))
  return not is_of_library and base or nil
end

---@param metatable table
---@return any
local function needs_lua(metatable)
  return base_of(metatable) or identity.may_come_from(metatable)
end

---Copies share their metatable, and so would share any table that they inherit through it.
---@param defaults table
---@return table
local function with_inherited(defaults)
  local metatable = getmetatable(defaults)
  local base = metatable and base_of(metatable)
  if not base then
    return defaults
  end
  local merged = {}
  for key, value in pairs(defaults) do
    merged[key] = value
  end
  for _ = 1, MAX_BASES do
    for key, value in pairs(base) do
      -- Methods and metamethods are found through the metatable, as before.
      if type(merged[key]) == "nil" and not rawequal(key, "__index") and type(value) ~= "function" then
        merged[key] = value
      end
    end
    base = base_of(getmetatable(base))
    if not base then
      break
    end
  end
  return merged
end

---An FFI struct or array is data, as a table is. A pointer, a 64-bit number and a type stay as they are.
---@param value any FFI data
---@return any
function properties.copy_cdata(value)
  local ffi = host.package.loaded and host.package.loaded.ffi
  local ctype = ffi and not tonumber(value) and ffi.typeof(value)
  if not ctype then
    return value
  end
  local name = tostring(ctype)
  if name:find("[*&] ?%a*>$") or name:find("%(%*") or name:find("^ctype<complex") then
    return value
  elseif name:find("%[%?%]") then
    return ffi.new(ctype, ffi.sizeof(value) / ffi.sizeof(ctype, 1), value)
  end
  return ffi.new(ctype, value)
end

---@param defaults any
---@param name string
---@return table copy
---@return boolean? has_repeats whether some table may be in two places of it
function properties.copy(defaults, name)
  if defaults == nil then
    return {}
  elseif type(defaults) ~= "table" then
    error(("the script's %s must be a table, not a %s"):format(name, type(defaults)), 0)
  end
  local copy = copy_natively and copy_natively(defaults, needs_lua)
  if copy then
    return copy
  end
  return copy_in_lua(defaults, with_inherited, identity.has, properties.copy_cdata)
end

---`copy_quickly(defaults, needs_lua)` is a short cut for `copy`, which may decline with nil.
properties.copy_quickly, properties.needs_lua = copy_natively or function() end, needs_lua

return properties
