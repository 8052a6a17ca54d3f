-- An instance's own copy of a script's defaults, with a level's values laid over it.
local deep_copy = require("support.deep_copy")
local dialects = require("support.dialects")
local host = require("support.host")
local subscript = require("support.subscript")
local text = require("template.text")

local error, getmetatable, rawget, type = host.error, host.getmetatable, host.rawget, host.type

---Tables nested, or inherited, this deep are taken for a cycle.
local MAX_DEPTH = 100

local copy_natively, copy_in_lua = deep_copy.natively, deep_copy.in_lua

local properties = {}

---@param metatable any
---@return table? base the plain table that it makes others inherit from; a class has methods, not defaults
local function base_of(metatable)
  local base = type(metatable) == "table" and rawget(metatable, "__index")
  return type(base) == "table" and not dialects.of(base) and base or nil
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
  for _ = 1, MAX_DEPTH do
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
  return copy_natively and copy_natively(defaults, base_of) or copy_in_lua(defaults, with_inherited)
end

---A short cut for `copy`, which may decline with nil.
properties.copy_quickly, properties.inherits = copy_natively or function() end, base_of

---@param needed string
---@param value any
---@return string
local function misfit(needed, value)
  local given = type(value) == "string" and ("%q"):format(value) or "a " .. type(value)
  return (" must be %s, not %s"):format(needed, given)
end

---@param paths string[]
---@param from integer
---@param step string
local function prefix(paths, from, step)
  for position = from, #paths do
    paths[position] = step .. paths[position]
  end
end

---Paths are relative to `target`, and grow on the way out, so that overrides that fit spell none.
---@param target table
---@param overrides table
---@param name string
---@param skipped string[]
---@param depth integer
---@return string? problem a path, and what is wrong there
local function lay_over(target, overrides, name, skipped, depth)
  for key, value in pairs(overrides) do
    local default = target[key]
    local kind, given = type(default), type(value)
    if default == nil then
      skipped[#skipped + 1] = subscript(key)
    elseif kind == given and kind ~= "table" then
      target[key] = value
    else
      ---@type any
      local own = kind == "table" and rawget(target, key) == nil and properties.copy(default, name) or default
      local needed, problem
      if given == "string" then
        own, needed = text.read(value, own)
      elseif kind == "boolean" and (value == 0 or value == 1) then
        own = value == 1
      elseif kind ~= given then
        needed = "a " .. kind
      elseif depth == MAX_DEPTH then
        error(name .. " has overrides that are a cycle, or over 100 tables deep", 0)
      else
        local next_skipped = #skipped + 1
        problem = lay_over(own, value, name, skipped, depth + 1)
        if skipped[next_skipped] then
          prefix(skipped, next_skipped, subscript(key))
        end
      end
      problem = needed and misfit(needed, value) or problem
      if problem then
        return subscript(key) .. problem
      end
      target[key] = own
    end
  end
end

---@param target table
---@param overrides any
---@param name string
---@param skipped string[] gets the path of each unknown key
function properties.override(target, overrides, name, skipped)
  local next_skipped = #skipped + 1
  local problem = type(overrides) ~= "table" and misfit("a table", overrides)
    or lay_over(target, overrides, name, skipped, 0)
  if problem then
    error(name .. problem, 0)
  elseif skipped[next_skipped] then
    prefix(skipped, next_skipped, name)
  end
end

return properties
