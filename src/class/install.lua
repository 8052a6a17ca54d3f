-- `fastclass.install`: sets the globals that class.lua would, before or after that file has run.
--
-- Every check comes before the first change, so an error leaves the program as it was.
local definition = require("class.definition")
local generations = require("class.generations")
local host = require("support.host")
local set_global = require("support.globals")

local FUNCTIONS =
  { "Class", "ReloadedClass", "HandleClassInstanceTracking", "makereadonly", "addsetter", "removesetter" }

---`ClassRegistry` as the last install left it. If the global is another table, a class.lua has run since.
---@type table?
local installed_registry
---The generation that `fastclass.Class` behaves as.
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
---@return "installed"|"absent"|"foreign" state whose the global `Class` is
local function state_of_globals(fastclass)
  local Class, registry = rawget(host.globals, "Class"), rawget(host.globals, "ClassRegistry")
  if Class == fastclass.Class then
    return registry and "installed" or "absent"
  elseif Class == nil then
    return "absent"
  end
  -- A mod may have wrapped our `Class` since.
  return registry and registry == installed_registry and "installed" or "foreign"
end

---@param wanted? string
---@param found fastclass.Generation
local function expect_generation(wanted, found)
  local name = generations.name_of(found)
  if wanted and wanted ~= name then
    error("fastclass has changed nothing: the Class in place is of the " .. name .. " generation", 0)
  end
end

---@param fastclass table
---@param options any
---@return integer adopted
return function(fastclass, options)
  local wanted, state = wanted_by(options), state_of_globals(fastclass)
  if state == "installed" then
    expect_generation(wanted, generation)
    return 0
  end

  local adopt, predecessor
  local new = generations.named[wanted] or generation
  if state == "foreign" then
    adopt = require("class.adopt")
    predecessor = adopt.inspect(fastclass)
    new = predecessor.generation
    expect_generation(wanted, new)
  end

  -- This makes a new function, so a `Class` that the program has kept goes on behaving as it did.
  if not generations.are_alike(new, generation) then
    fastclass.Class = definition.for_generation(new)
  end
  local adopted, classes = 0, definition.registry()
  if predecessor then
    adopted = adopt.upgrade(predecessor)
    for class, inherited in next, classes do
      predecessor.registry[class] = inherited
    end
    classes = predecessor.registry
  end

  for _, name in ipairs(FUNCTIONS) do
    if not new.lacks[name] and not (predecessor and adopt.is_replaced(predecessor, name)) then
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
