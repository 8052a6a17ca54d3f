-- The steps in the life of a script's instance, shared by `fastclass.template` and `fastclass.ecs`.
local instances = require("fastclass.template.instances")
local properties = require("fastclass.template.properties")
local subscript = require("fastclass.subscript")

local type = type

local OPTIONS = { id = true, archetype = true, Properties = true, PropertiesInstance = true }

local lifecycle = {}

---The Properties of each archetype of each script.
---@type table<table, table<string, table>>
local archetypes = setmetatable({}, { __mode = "k" })

---@type table<table, true>
local destroyed = setmetatable({}, { __mode = "k" })

---@param script any
local function expect_script(script)
  if type(script) ~= "table" then
    error(("expected the script's table, not a %s"):format(type(script)), 0)
  end
end

---@param script table
---@param name string
---@param overrides? table
---@return table shared
---@return string[] skipped
function lifecycle.archetype(script, name, overrides)
  expect_script(script)
  if type(name) ~= "string" then
    error("an archetype needs a name: archetype(script, name, properties)", 0)
  end
  local shared, skipped = properties.copy(script.Properties, "Properties"), {}
  properties.override(shared, overrides or {}, "Properties", skipped)
  archetypes[script] = archetypes[script] or {}
  archetypes[script][name] = shared
  table.sort(skipped)
  return shared, skipped
end

---@param script table
---@param name any
---@return table
local function archetype_of(script, name)
  return archetypes[script] and archetypes[script][name]
    or error(("this script has no archetypes%s: define it with template.archetype"):format(subscript(name)), 0)
end

---Everything that can refuse a level's values, done before there is an instance.
---@param script table
---@param options? table
---@return table Properties
---@return table PropertiesInstance
---@return string[] skipped
function lifecycle.prepare(script, options)
  expect_script(script)
  local skipped, per_instance = {}, properties.copy(script.PropertiesInstance, "PropertiesInstance")
  if options == nil then
    return properties.copy(script.Properties, "Properties"), per_instance, skipped
  elseif type(options) ~= "table" then
    error(("expected a table of options such as { id = ... }, not a %s"):format(type(options)), 0)
  end

  local shared, overrides = options.archetype ~= nil and archetype_of(script, options.archetype), options.Properties
  local own = overrides == nil and shared or properties.copy(shared or script.Properties, "Properties")
  if overrides ~= nil then
    properties.override(own, overrides, "Properties", skipped)
  end
  if options.PropertiesInstance ~= nil then
    properties.override(per_instance, options.PropertiesInstance, "PropertiesInstance", skipped)
  end
  for key in pairs(options) do
    if not OPTIONS[key] then
      skipped[#skipped + 1] = subscript(key):gsub("^%.", "")
    end
  end
  if skipped[2] then
    table.sort(skipped)
  end
  return own, per_instance, skipped
end

---@param instance table
---@param sample? fastclass.ScriptMetatable
function lifecycle.start(instance, sample)
  if instance.OnSpawn then
    instance:OnSpawn()
  end
  if instance.OnInit and not destroyed[instance] then
    instance:OnInit()
  end
  if sample then
    instances.learn(sample, instance)
  end
end

---@param instance table
function lifecycle.destroy(instance)
  if type(instance) ~= "table" then
    error(("expected an instance that spawn returned, not a %s"):format(type(instance)), 0)
  elseif destroyed[instance] then
    return
  end
  destroyed[instance] = true
  local has_shut_down, problem = true, nil
  if instance.OnShutDown then
    has_shut_down, problem = pcall(instance.OnShutDown, instance)
  end
  if instance.OnDestroy then
    instance:OnDestroy()
  end
  if not has_shut_down then
    error(problem, 0)
  end
end

return lifecycle
