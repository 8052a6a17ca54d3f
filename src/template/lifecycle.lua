-- The steps in the life of a script's instance, shared by `fastclass.template` and `fastclass.ecs`.
local copy_plain = require("support.deep_copy").plain
local host = require("support.host")
local origin = require("class.origin")
local properties = require("template.properties")
local shapes = require("class.shapes")
local subscript = require("support.subscript")

local error, next, pcall, setmetatable = host.error, host.next, host.pcall, host.setmetatable
local table, type = host.table, host.type
local allocate = shapes.allocate

local OPTIONS = { id = true, archetype = true, Properties = true, PropertiesInstance = true }
local NO_OPTIONS = {}

local lifecycle = {}

---The Properties of each archetype of each script.
---@type table<table, table<string, table>>
local archetypes = setmetatable({}, { __mode = "k" })

---@type table<table, true>
local destroyed = setmetatable({}, { __mode = "k" })

---@param key any
---@return string
local function path_of(key)
  return (subscript(key):gsub("^%.", ""))
end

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
    or error(("this script has no archetype %s: define it with template.archetype"):format(path_of(name)), 0)
end

---@param script table
---@param options table
---@param per_instance table
---@param skipped string[]
---@return table? own the instance's Properties, unless they are just the script's
local function apply_options(script, options, per_instance, skipped)
  local own = options.archetype ~= nil and archetype_of(script, options.archetype) or nil
  if options.Properties ~= nil then
    local defaults = own or script.Properties
    own = copy_plain(defaults) or properties.copy(defaults, "Properties")
    properties.override(own, options.Properties, "Properties", skipped)
  end
  if options.PropertiesInstance ~= nil then
    properties.override(per_instance, options.PropertiesInstance, "PropertiesInstance", skipped)
  end
  for key in next, options do
    if not OPTIONS[key] then
      skipped[#skipped + 1] = path_of(key)
    end
  end
  if skipped[2] then
    table.sort(skipped)
  end
  return own
end

---The metatable that the instances of one script share.
---@class fastclass.ScriptMetatable
---@field __index table
---@field script_shape fastclass.Shape

---@param index_for fun(script: table): table where the instances of a script look up what they lack
---@param enter? fun(instance: table, context: any) called before the hooks
---@return fun(script: table, options?: table, context?: any): table, string[]
function lifecycle.spawner(index_for, enter)
  -- Each value leads to its key, so on Lua 5.1 weak keys alone would keep every script.
  ---@type table<table, fastclass.ScriptMetatable>
  local metatables = setmetatable({}, { __mode = "kv" })

  local function meet(script)
    expect_script(script)
    local hook = script.OnSpawn or script.OnInit or script.OnShutDown or script.OnDestroy
    origin.of[script] = origin.of[script] or type(hook) == "function" and hook or nil
    local metatable = { script_shape = shapes.new(script), __index = index_for(script) }
    metatables[script] = metatable
    return metatable
  end

  return function(script, options, context)
    local metatable, skipped, own = metatables[script] or meet(script), {}, nil
    local per_instance = copy_plain(script.PropertiesInstance)
      or properties.copy(script.PropertiesInstance, "PropertiesInstance")
    if options == nil then
      options = NO_OPTIONS
    elseif type(options) ~= "table" then
      error(("expected a table of options such as { id = ... }, not a %s"):format(type(options)), 0)
    elseif next(options) ~= "id" or next(options, "id") ~= nil then
      own = apply_options(script, options, per_instance, skipped)
    end
    own = own or copy_plain(script.Properties) or properties.copy(script.Properties, "Properties")

    local instance = allocate(nil, metatable.script_shape, metatable)
    instance.id, instance.Properties, instance.PropertiesInstance = options.id, own, per_instance
    if options.archetype then
      instance.archetype = options.archetype
    end
    if enter then
      enter(instance, context)
    end

    if instance.OnSpawn then
      instance:OnSpawn()
    end
    if instance.OnInit and not destroyed[instance] then
      instance:OnInit()
    end
    return instance, skipped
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
