-- Putting fastclass in the place of class.lua.
local definition = require("class.definition")
local host = require("support.host")
local set_global = require("support.globals")

local ipairs, next, rawget = host.ipairs, host.next, host.rawget

local FUNCTIONS =
  { "Class", "ReloadedClass", "HandleClassInstanceTracking", "makereadonly", "addsetter", "removesetter" }

---The registry at the last install. While it is the global one, no class.lua has run since.
---@type table?
local installed_registry

---@param fastclass table
---@return integer adopted
return function(fastclass)
  local present, registry = rawget(host.globals, "Class"), rawget(host.globals, "ClassRegistry")
  if present == fastclass.Class and registry or present and registry and registry == installed_registry then
    return 0
  end

  local adopted, replaceable = 0, nil
  if present == nil or present == fastclass.Class then
    installed_registry = definition.registry()
  else
    local adopt = require("class.adopt")
    local predecessor = adopt.inspect(fastclass)
    adopted, replaceable = adopt.upgrade(predecessor), adopt.replaceable_globals(predecessor)
    for class, inherited in next, definition.registry() do
      predecessor.registry[class] = inherited
    end
    installed_registry = predecessor.registry
  end

  for _, name in ipairs(FUNCTIONS) do
    if not replaceable or replaceable(name) then
      set_global(name, fastclass[name])
    end
  end
  set_global("ClassRegistry", installed_registry)
  definition.use_global_registry()
  if host.package.loaded then
    host.package.loaded.class = true
  end
  return adopted
end
