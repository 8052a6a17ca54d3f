-- Putting fastclass in the place of class.lua.
local set_global = require("fastclass.globals")
local shell = require("fastclass.class")

local FUNCTIONS =
  { "Class", "ReloadedClass", "HandleClassInstanceTracking", "makereadonly", "addsetter", "removesetter" }

---The registry at the last install. While it is the global one, no class.lua has run since.
---@type table?
local installed_registry

---@param fastclass table
---@return integer adopted
return function(fastclass)
  local present, registry = rawget(_G, "Class"), rawget(_G, "ClassRegistry")
  if present == fastclass.Class and registry or present and registry and registry == installed_registry then
    return 0
  end

  local adopted, replaceable = 0, nil
  if present == nil or present == fastclass.Class then
    installed_registry = shell.registry()
  else
    local adopt = require("fastclass.adopt")
    local predecessor = adopt.inspect(fastclass)
    adopted, replaceable = adopt.upgrade(predecessor), adopt.replaceable_globals(predecessor)
    for class, inherited in next, shell.registry() do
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
  shell.use_global_registry()
  local package = rawget(_G, "package")
  if package then
    package.loaded.class = true
  end
  return adopted
end
