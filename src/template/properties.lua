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
      if merged[key] == nil and key ~= "__index" and type(value) ~= "function" then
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

---@param defaults any
---@param name string
---@return table
function properties.copy(defaults, name)
  if defaults == nil then
    return {}
  elseif type(defaults) ~= "table" then
    error(("the script's %s must be a table, not a %s"):format(name, type(defaults)), 0)
  end
  return copy_natively and copy_natively(defaults, needs_lua)
    or copy_in_lua(defaults, with_inherited, identity.has)
end

---`copy_quickly(defaults, needs_lua)` is a short cut for `copy`, which may decline with nil.
properties.copy_quickly, properties.needs_lua = copy_natively or function() end, needs_lua

return properties
