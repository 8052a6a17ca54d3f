-- The steps in the life of a script's instance, shared by `fastclass.template` and `fastclass.ecs`.
local cascade = require("support.cascade")
local host = require("support.host")
local origin = require("class.origin")
local properties = require("template.properties")
local scripts = require("template.scripts")
local recording = require("support.recording")
local subscript = require("support.subscript")

local error, getmetatable, ipairs, next = host.error, host.getmetatable, host.ipairs, host.next
local rawget, setmetatable, table, type = host.rawget, host.setmetatable, host.table, host.type
local copy_quickly, inherits = properties.copy_quickly, properties.inherits

---@type fastclass.SetClass
local set_class
recording.supply_setmetatable(function(current)
  set_class = current
end)

local OPTIONS =
  { id = true, archetype = true, Properties = true, PropertiesInstance = true, server = true, client = true }
local EDITS = { Properties = true, PropertiesInstance = true }
local NO_OPTIONS = {}

local lifecycle = {}

---The Properties of each archetype of each script.
---@type table<table, table<string, table>>
local archetypes = setmetatable({}, { __mode = "k" })

---@type table<table, true>, table<table, true>
local destroyed, is_shared = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })

---For the instances that have any, the names of the script's tables whose hooks run too.
---@type table<table, string[]>
local sides_of = setmetatable({}, { __mode = "k" })
local SERVER, CLIENT, BOTH, NEITHER = { "Server" }, { "Client" }, { "Server", "Client" }, {}

---@param key any
---@return string
local function path_of(key)
  return (subscript(key):gsub("^%.", ""))
end

---@param instance table
---@param side string
---@param name string
---@return function?
local function hook_of(instance, side, name)
  return type(instance[side]) == "table" and instance[side][name] or nil
end

---Calls the script's own hook and then that of each side, for as long as the instance is not destroyed.
---@param instance table
---@param name string
local function call_hooks(instance, name)
  if instance[name] and not destroyed[instance] then
    instance[name](instance)
  end
  for _, side in ipairs(sides_of[instance] or NEITHER) do
    local hook = not destroyed[instance] and hook_of(instance, side, name)
    if hook then
      hook(instance)
    end
  end
end

---@param script table|string
---@param name string
---@param overrides? table
---@return table shared
---@return string[] skipped
function lifecycle.archetype(script, name, overrides)
  script = scripts.resolve(script)
  if type(name) ~= "string" then
    error("an archetype needs a name: archetype(script, name, properties)", 0)
  end
  local shared, skipped = properties.copy(script.Properties, "Properties"), {}
  properties.override(shared, overrides or {}, "Properties", skipped)
  archetypes[script] = archetypes[script] or {}
  archetypes[script][name], is_shared[shared] = shared, true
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

---@param options table
---@param known table<string, true>
---@param skipped string[] is sorted too
local function add_unknown_keys(options, known, skipped)
  for key in next, options do
    if not known[key] then
      skipped[#skipped + 1] = path_of(key)
    end
  end
  if skipped[2] then
    table.sort(skipped)
  end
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
    own = copy_quickly(defaults, inherits) or properties.copy(defaults, "Properties")
    properties.override(own, options.Properties, "Properties", skipped)
  end
  if options.PropertiesInstance ~= nil then
    properties.override(per_instance, options.PropertiesInstance, "PropertiesInstance", skipped)
  end
  add_unknown_keys(options, OPTIONS, skipped)
  return own
end

---The metatable that the instances of one script share.
---@class fastclass.ScriptMetatable
---@field __index table
---@field fastclass_script table

---@param index_for fun(script: table): table where the instances of a script look up what they lack
---@param enter? fun(instance: table, context: any) called before the hooks
---@return fun(script: table|string, options?: table, context?: any): table, string[]
function lifecycle.spawner(index_for, enter)
  -- Each value leads to its key, so on Lua 5.1 weak keys alone would keep every script.
  ---@type table<table, fastclass.ScriptMetatable>
  local metatables = setmetatable({}, { __mode = "kv" })

  local function meet(script)
    local hook = script.OnSpawn or script.OnInit or script.OnShutDown or script.OnDestroy
    origin.of[script] = origin.of[script] or type(hook) == "function" and hook or nil
    local metatable = { fastclass_script = script, __index = index_for(script) }
    metatables[script] = metatable
    return metatable
  end

  return function(script, options, context)
    local metatable, skipped, own = metatables[script], {}, nil
    if not metatable then
      script = scripts.resolve(script)
      metatable = metatables[script] or meet(script)
    end
    ---@cast script table
    local per_instance = copy_quickly(script.PropertiesInstance, inherits)
      or properties.copy(script.PropertiesInstance, "PropertiesInstance")
    if options == nil then
      options = NO_OPTIONS
    elseif type(options) ~= "table" then
      error(("expected a table of options such as { id = ... }, not a %s"):format(type(options)), 0)
    elseif next(options) ~= "id" or next(options, "id") ~= nil then
      own = apply_options(script, options, per_instance, skipped)
    end
    own = own or copy_quickly(script.Properties, inherits) or properties.copy(script.Properties, "Properties")

    local instance = { id = options.id, Properties = own, PropertiesInstance = per_instance }
    set_class(instance, metatable, script)
    if options.archetype then
      instance.archetype = options.archetype
    end
    local sides = options.server and (options.client and BOTH or SERVER) or options.client and CLIENT
    if sides then
      sides_of[instance] = sides
    end
    if enter then
      enter(instance, context)
    end

    if sides or enter then
      call_hooks(instance, "OnSpawn")
      call_hooks(instance, "OnInit")
      return instance, skipped
    end
    -- The same, without the calls, which would be a tenth of a small spawn.
    if instance.OnSpawn then
      instance:OnSpawn()
    end
    if instance.OnInit and not destroyed[instance] then
      instance:OnInit()
    end
    return instance, skipped
  end
end

---@param instance any
local function expect_instance(instance)
  if type(instance) ~= "table" then
    error(("expected an instance that spawn returned, not a %s"):format(type(instance)), 0)
  end
end

---@param instance any
local function expect_live_instance(instance)
  expect_instance(instance)
  local metatable = getmetatable(instance)
  if type(metatable) ~= "table" or not rawget(metatable, "fastclass_script") then
    error("expected an instance that spawn returned, not a script or another table", 0)
  elseif destroyed[instance] then
    error("this instance has been destroyed", 0)
  end
end

---@param instance table
---@param edits table
---@return string[] skipped
function lifecycle.edit(instance, edits)
  expect_live_instance(instance)
  if type(edits) ~= "table" then
    error(("expected a table of edits such as { Properties = ... }, not a %s"):format(type(edits)), 0)
  end
  -- Copies show whether all of it fits. The live tables are then edited in place, as code may hold them.
  local skipped, copies = {}, {}
  for _, name in ipairs({ "Properties", "PropertiesInstance" }) do
    if edits[name] ~= nil then
      copies[name] = properties.copy(instance[name], name)
      properties.override(copies[name], edits[name], name, skipped)
    end
  end
  for name, copy in next, copies do
    if is_shared[instance[name]] or not rawget(instance, name) then
      instance[name] = copy
    else
      properties.override(instance[name], edits[name], name, {})
    end
  end
  add_unknown_keys(edits, EDITS, skipped)
  call_hooks(instance, "OnPropertyChange")
  return skipped
end

---@param instance table
function lifecycle.reset(instance)
  expect_live_instance(instance)
  call_hooks(instance, "OnReset")
end

---`destroy`, as a step of a cascade.
---@param instance table
---@param steps fastclass.Steps
function lifecycle.shut_down(instance, _, steps)
  if destroyed[instance] then
    return
  end
  destroyed[instance] = true
  local sides = sides_of[instance] or NEITHER
  for _, name in ipairs({ "OnDestroy", "OnShutDown" }) do
    for position = #sides, 1, -1 do
      cascade.push(steps, function()
        local hook = hook_of(instance, sides[position], name)
        if hook then
          hook(instance)
        end
      end, instance)
    end
    cascade.push(steps, cascade.call_hook, instance, name)
  end
end

---@param instance table
function lifecycle.destroy(instance)
  expect_instance(instance)
  cascade.run(lifecycle.shut_down, instance)
end

return lifecycle
