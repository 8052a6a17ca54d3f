-- Sets the globals of one of the three cocos modules, unless the game's `class` is of another kind.
--
-- The kinds look alike but inherit differently, so replacing one with another would silently change the game.
local host = require("support.host")
local set_global = require("support.globals")

local error, getmetatable, ipairs, pcall = host.error, host.getmetatable, host.ipairs, host.pcall
local rawequal, rawget, type = host.rawequal, host.rawget, host.type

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

---@param module_name string
---@param module table
---@param names string[] the fields of `module` that become globals
return function(module_name, module, names)
  local present = rawget(host.globals, "class")
  if present ~= nil and not rawequal(present, module.class) then
    local succeeded, right_module = pcall(module_like, present)
    if not (succeeded and right_module) then
      error(
        module_name
          .. " has changed nothing: the global `class` is not one of cocos2d-x's. "
          .. "To replace it anyway, set it to nil first",
        0
      )
    elseif right_module ~= module_name then
      error(
        ("%s has changed nothing: this game's class() is of another kind. Install %s instead"):format(
          module_name,
          right_module
        ),
        0
      )
    end
  end
  for _, name in ipairs(names) do
    set_global(name, module[name])
  end
end
