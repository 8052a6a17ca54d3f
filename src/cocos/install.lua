-- Sets the globals of one of the three cocos modules, unless the game's `class` behaves differently.
--
-- The kinds look alike but inherit differently, and many games have extended theirs. Replacing such a `class` would
-- silently change the game.
local host = require("support.host")
local make_observations = require("cocos.observations")
local probing = require("support.probing")
local set_global = require("support.globals")

local TO_INSIST = "To replace it anyway, set it to nil first"

---Defines a parent and a child with the game's `class`, to see how they are linked.
---@param class any
---@return string? module the one that behaves like it, if any does
local function module_like(class)
  local parent = class("FastclassProbe")
  local child = class("FastclassProbeChild", parent)
  if rawget(child, "__supers") then
    return "fastclass.cocos"
  elseif not rawget(child, "__ctype") then
    return nil
  end
  local metatable = getmetatable(child)
  if type(metatable) == "table" and rawequal(metatable.__index, parent) then
    return "fastclass.cocos.quick"
  end
  return "fastclass.cocos.legacy"
end

---@param present any the game's `class`
---@param module_name string
---@param module table
---@return string? reason why it must stay
local function reason_to_keep(present, module_name, module)
  local succeeded, right_module = pcall(module_like, present)
  if not (succeeded and right_module) then
    return "the global `class` is not one of cocos2d-x's. " .. TO_INSIST
  elseif right_module ~= module_name then
    return "this game's class() is of another kind. Install " .. right_module .. " instead"
  end
  local found, expected = probing.first_difference(make_observations, present, module.class)
  return found
    and ("this game has changed its class(). With it %s, but in cocos2d-x %s. %s"):format(
      found,
      expected,
      TO_INSIST
    )
end

---@param module_name string
---@param module table
---@param names string[] the fields of `module` that become globals
return function(module_name, module, names)
  local present = rawget(host.globals, "class")
  if present ~= nil and not rawequal(present, module.class) then
    local reason = reason_to_keep(present, module_name, module)
    if reason then
      error(module_name .. " has changed nothing: " .. reason, 0)
    end
  end
  for _, name in ipairs(names) do
    set_global(name, module[name])
  end
end
