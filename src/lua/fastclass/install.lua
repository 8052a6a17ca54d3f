-- Putting fastclass in the place of class.lua.
local set_global = require("fastclass.globals")
local shell = require("fastclass.class")

local FUNCTIONS =
  { "Class", "ReloadedClass", "HandleClassInstanceTracking", "makereadonly", "addsetter", "removesetter" }

---@param fastclass table
---@return integer adopted
return function(fastclass)
  for _, name in ipairs(FUNCTIONS) do
    set_global(name, fastclass[name])
  end
  set_global("ClassRegistry", shell.registry())
  shell.use_global_registry()
  local package = rawget(_G, "package")
  if package then
    package.loaded.class = true
  end
  return 0
end
