-- Takes over from a class.lua that is already running, and upgrades the classes that it has made.
--
-- `inspect` first makes sure that the running file behaves as fastclass will, and changes nothing. `upgrade` then
-- puts fastclass's functions into each class of the registry, wherever a mod has not put its own.
local definition = require("class.definition")
local engine = require("engine")
local generations = require("class.generations")
local host = require("support.host")
local make_observations = require("class.observations")
local probing = require("support.probing")
local upvalues = require("support.upvalues")

local adopt = {}

---@param reason string
local function refuse(reason)
  error("fastclass cannot replace the Class in place, and has changed nothing: " .. reason, 0)
end

---Where a function was defined. All closures of one function give the same answer.
---@param value any
---@return string? chunk
---@return integer? line
local function definition_of(value)
  if type(value) == "function" then
    local info = debug.getinfo(value, "S")
    return info.source, info.linedefined
  end
end

---Runs `experiment`, then drops the classes that it left in `registry`.
---@param registry table
---@param experiment function
---@param ... any
---@return boolean succeeded
---@return any result
local function without_registering(registry, experiment, ...)
  local known = {}
  for class in next, registry do
    known[class] = true
  end
  local succeeded, result = pcall(experiment, ...)
  for class in next, registry do
    if not known[class] then
      registry[class] = nil
    end
  end
  return succeeded, result
end

---@param api table<string, any> an implementation of class.lua
---@param note fastclass.Note
local function observe(api, note)
  local succeeded, problem = without_registering(api.ClassRegistry, make_observations, api, note)
  if not succeeded then
    error(problem, 0)
  end
end

---The class.lua that fastclass replaces.
---@class fastclass.Predecessor
---@field registry table
---@field chunk string the file that its functions come from
---@field sample table one of its classes with props, which is in no registry
---@field generation fastclass.Generation
---@field bind fastclass.Bind

---Returns what `upgrade` needs to know, or raises an error that says why there can be no upgrade.
---@param fastclass table
---@return fastclass.Predecessor
function adopt.inspect(fastclass)
  local Class, registry = rawget(host.globals, "Class"), rawget(host.globals, "ClassRegistry")
  if type(Class) ~= "function" or type(registry) ~= "table" then
    refuse("it is not class.lua's, which is a function with a ClassRegistry table beside it")
  elseif not (debug.getinfo and debug.getupvalue and debug.getmetatable) then
    refuse("without the debug library, the props of its classes cannot be found")
  end

  local chunk = definition_of(Class)
  local is_known, generation = without_registering(registry, generations.of, Class)
  generation = is_known and generation or generations.named.current
  local own_class, bind = definition.for_generation(generation)
  local theirs = { Class = Class, ClassRegistry = registry }
  local ours = { Class = own_class, ClassRegistry = definition.registry() }
  for _, name in ipairs({ "addsetter", "removesetter", "makereadonly" }) do
    ours[name] = fastclass[name]
    theirs[name] = definition_of(rawget(host.globals, name)) == chunk and rawget(host.globals, name)
      or ours[name]
  end
  local found, expected = probing.first_difference(observe, theirs, ours)
  if found then
    refuse(("with it %s, but by the contract %s"):format(found, expected))
  end

  local _, sample = without_registering(registry, Class, nil, nil, {})
  local is_unpatched = upvalues.find(Class, "__index")
    and upvalues.find(Class, "__newindex")
    and upvalues.find(getmetatable(sample).__call, "props")
    and definition_of(sample.__index) == chunk
    and definition_of(sample.__newindex) == chunk
  if not is_unpatched then
    refuse("something has wrapped or patched it, and that work would be lost; install fastclass earlier")
  elseif select(2, upvalues.find(Class, "TrackClassInstances")) then
    refuse("its own TrackClassInstances is on; turn that off and use fastclass.tracking")
  end
  return { registry = registry, chunk = chunk, sample = sample, generation = generation, bind = bind }
end

---@param predecessor fastclass.Predecessor
---@param name string
---@return boolean is_replaced whether that global is missing, or is no longer class.lua's own function
function adopt.is_replaced(predecessor, name)
  return definition_of(rawget(host.globals, name)) ~= predecessor.chunk
end

---@param first any
---@param second any
---@return boolean
local function is_same_code(first, second)
  local chunk, line = definition_of(first)
  local other_chunk, other_line = definition_of(second)
  return chunk ~= nil and chunk == other_chunk and line == other_line
end

---Replaces the functions of class.lua that a class holds.
---@param members any a class, or its entry in the registry
---@param predecessor fastclass.Predecessor
---@param is_a_for table<function, function> the replacement of each `is_a` that has been met
---@return boolean changed
local function upgrade_members(members, predecessor, is_a_for)
  if type(members) ~= "table" then
    return false
  end
  local changed, sample = false, predecessor.sample
  local ours = { __index = engine.index, __newindex = engine.newindex, is_class = definition.is_class }
  for key, replacement in next, ours do
    if sample[key] and rawequal(rawget(members, key), sample[key]) then
      rawset(members, key, replacement)
      changed = true
    end
  end
  local is_a = rawget(members, "is_a")
  if is_same_code(is_a, sample.is_a) then
    if not is_a_for[is_a] then
      is_a_for[is_a] = predecessor.generation.has_own_is_a and engine.new_is_a() or definition.is_a
    end
    rawset(members, "is_a", is_a_for[is_a])
    changed = true
  end
  return changed
end

---Replaces the `__call` of a class, keeping its props.
---@param class table
---@param predecessor fastclass.Predecessor
---@return boolean changed
local function upgrade_call(class, predecessor)
  local metatable = debug.getmetatable(class)
  local call = metatable and rawget(metatable, "__call")
  if not is_same_code(call, getmetatable(predecessor.sample).__call) then
    return false
  end
  -- A mod may have copied this `__call` from another class. It then makes instances of that class, and must stay.
  local _, props = upvalues.find(call, "props")
  for _, name, value in upvalues.each(call) do
    if name ~= "props" and rawequal(value, class) then
      rawset(metatable, "__call", (predecessor.bind(class, props)))
      return true
    end
  end
  return false
end

---@param predecessor fastclass.Predecessor
---@return integer adopted how many classes changed
function adopt.upgrade(predecessor)
  local adopted, is_a_for = 0, {}
  for class, inherited in next, predecessor.registry do
    if type(class) == "table" then
      -- Hot reload compares a class with its entry to find what it inherited, so the two must change together.
      upgrade_members(inherited, predecessor, is_a_for)
      local members_changed = upgrade_members(class, predecessor, is_a_for)
      if upgrade_call(class, predecessor) or members_changed then
        adopted = adopted + 1
      end
    end
  end
  return adopted
end

return adopt
