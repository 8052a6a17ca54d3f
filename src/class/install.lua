-- Putting fastclass in the place of class.lua.
local definition = require("class.definition")
local generations = require("class.generations")
local host = require("support.host")
local set_global = require("support.globals")

local error, ipairs, next, rawget, type = host.error, host.ipairs, host.next, host.rawget, host.type

local FUNCTIONS =
  { "Class", "ReloadedClass", "HandleClassInstanceTracking", "makereadonly", "addsetter", "removesetter" }

---The registry at the last install. While it is the global one, no class.lua has run since.
---@type table?
local installed_registry
---That of `fastclass.Class`.
local generation = generations.named.current

---@param options any
---@return string? name of the generation that is asked for
local function wanted_by(options)
  -- `fastclass:install()` passes the module, and `pcall` or `require` may pass anything.
  local name = type(options) == "table" and rawget(options, "generation") or nil
  if name ~= nil and not generations.named[name] or generations.named[options] then
    error('expected install(), or install({ generation = "older" }), or the same with "current"', 0)
  end
  return name
end

---@param fastclass table
---@param options any
---@return integer adopted
return function(fastclass, options)
  local wanted, present, registry =
    wanted_by(options), rawget(host.globals, "Class"), rawget(host.globals, "ClassRegistry")
  local is_installed = present == fastclass.Class and registry
    or present and registry and registry == installed_registry
  local adopt = not (is_installed or present == nil or present == fastclass.Class) and require("class.adopt")
  local predecessor = adopt and adopt.inspect(fastclass)
  local found = predecessor and predecessor.generation or is_installed and generation
  if wanted and found and generations.name_of(found) ~= wanted then
    error(
      "fastclass has changed nothing: the Class in place is of the "
        .. generations.name_of(found)
        .. " generation",
      0
    )
  elseif is_installed then
    return 0
  end

  local adopted, classes, new = 0, definition.registry(), found or generations.named[wanted] or generation
  -- A Class that a program has kept goes on as it was.
  if not generations.are_alike(new, generation) then
    fastclass.Class = definition.for_generation(new)
  end
  if adopt and predecessor then
    adopted = adopt.upgrade(predecessor)
    for class, inherited in next, classes do
      predecessor.registry[class] = inherited
    end
    classes = predecessor.registry
  end

  for _, name in ipairs(FUNCTIONS) do
    if not new.lacks[name] and not (adopt and predecessor and adopt.is_replaced(predecessor, name)) then
      set_global(name, fastclass[name])
    end
  end
  generation, installed_registry = new, classes
  set_global("ClassRegistry", classes)
  definition.use_global_registry()
  if host.package.loaded then
    host.package.loaded.class = true
  end
  return adopted
end
