-- An instance's own copy of a script's defaults, with a level's values laid over it.
local deep_copy = require("fastclass.deep_copy").any
local subscript = require("fastclass.subscript")
local text = require("fastclass.template.text")

local getmetatable, rawget, type = getmetatable, rawget, type

---Tables nested, or inherited, this deep are taken for a cycle.
local MAX_DEPTH = 100

local properties = {}

---@param defaults table
---@return table? base the plain table that it inherits from; a class has methods, not defaults
local function base_of(defaults)
  local metatable = getmetatable(defaults)
  local base = type(metatable) == "table" and rawget(metatable, "__index")
  return type(base) == "table" and not (rawget(base, "is_a") or rawget(base, "__cname")) and base or nil
end

---Copies share their metatable, and so would share any table that they inherit through it.
---@param defaults table
---@return table
local function with_inherited(defaults)
  local merged, source = {}, defaults
  for _ = 1, MAX_DEPTH do
    for key, value in pairs(source) do
      if merged[key] == nil and (source == defaults or key ~= "__index") then
        merged[key] = value
      end
    end
    source = base_of(source) --[[@as table]]
    if not source then
      break
    end
  end
  return setmetatable(merged, getmetatable(defaults))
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
  return deep_copy(getmetatable(defaults) and base_of(defaults) and with_inherited(defaults) or defaults)
end

---@param path string
---@param needed string
---@param value any
local function refuse(path, needed, value)
  local given = type(value) == "string" and ("%q"):format(value) or "a " .. type(value)
  error(("%s must be %s, not %s"):format(path, needed, given), 0)
end

---@param target table
---@param overrides table
---@param path string
---@param skipped string[]
---@param depth integer
local function lay_over(target, overrides, path, skipped, depth)
  for key, value in pairs(overrides) do
    local default = target[key]
    local kind, given = type(default), type(value)
    if default == nil then
      skipped[#skipped + 1] = path .. subscript(key)
    elseif kind == given and kind ~= "table" then
      target[key] = value
    else
      ---@type any
      local own = kind == "table" and rawget(target, key) == nil and deep_copy(default) or default
      local needed
      if given == "string" then
        own, needed = text.read(value, own)
      elseif kind == "boolean" and (value == 0 or value == 1) then
        own = value == 1
      elseif kind ~= given then
        needed = "a " .. kind
      elseif depth == MAX_DEPTH then
        error(path:match("^%a+") .. " has overrides that are a cycle, or over 100 tables deep", 0)
      else
        lay_over(own, value, path .. subscript(key), skipped, depth + 1)
      end
      if needed then
        refuse(path .. subscript(key), needed, value)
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
  if type(overrides) ~= "table" then
    refuse(name, "a table", overrides)
  end
  lay_over(target, overrides, name, skipped, 0)
end

return properties
