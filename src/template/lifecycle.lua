-- The steps in the life of a script's instance, shared by `fastclass.template` and `fastclass.ecs`.
local archetypes = require("template.archetypes")
local cascade = require("support.cascade")
local files = require("template.files")
local key_name = require("support.key_name")
local origin = require("class.origin")
local override = require("template.overrides")
local properties = require("template.properties")
local recording = require("support.recording").current
local scripts = require("template.scripts")
local separate = require("template.separating")

local copy_quickly, needs_lua = properties.copy_quickly, properties.needs_lua
local instances_of = files.instances_of

local OPTIONS =
  { id = true, archetype = true, Properties = true, PropertiesInstance = true, server = true, client = true }
local EDITS = { Properties = true, PropertiesInstance = true }
local NO_OPTIONS = {}

local lifecycle = {}

---@type table<table, true>
local destroyed = setmetatable({}, { __mode = "k" })

---For the instances that were spawned with `server` or `client`, the names of those tables of the script.
---@type table<table, string[]>
local sides_of = setmetatable({}, { __mode = "k" })
local SERVER, CLIENT, BOTH = { "Server" }, { "Client" }, { "Server", "Client" }

---As in CryEngine, the sides take the place of the script's own `OnInit` and `OnShutDown`, if it has any side.
---@param instance table
---@return table[] holders the tables that those two hooks come from
local function holders_of_sided_hooks(instance)
  local sides = sides_of[instance]
  if not (sides and (type(instance.Server) == "table" or type(instance.Client) == "table")) then
    return { instance }
  end
  local holders = {}
  for _, side in ipairs(sides) do
    holders[#holders + 1] = type(instance[side]) == "table" and instance[side] or nil
  end
  return holders
end

---@param options table
---@param known table<string, true>
---@param skipped string[] is sorted too
local function add_unknown_keys(options, known, skipped)
  for key in next, options do
    if not known[key] then
      skipped[#skipped + 1] = key_name(key)
    end
  end
  if skipped[2] then
    table.sort(skipped)
  end
end

---@param options table
---@return boolean
local function has_only_id(options)
  return next(options) == "id" and next(options, "id") == nil
end

---@param script table
---@param options table
---@param own table the instance's Properties
---@param per_instance table
---@param skipped string[]
---@param has_repeats? boolean whether some table may be in two places of those
local function apply_options(script, options, own, per_instance, skipped, has_repeats)
  if options.archetype ~= nil then
    archetypes.apply(script, options.archetype, own, has_repeats, options.id)
  end
  if has_repeats then
    separate(own, options.Properties)
    separate(per_instance, options.PropertiesInstance)
  end
  if options.Properties ~= nil then
    override(own, options.Properties, script.Properties, "Properties", skipped, options.id)
  end
  if options.PropertiesInstance ~= nil then
    override(
      per_instance,
      options.PropertiesInstance,
      script.PropertiesInstance,
      "PropertiesInstance",
      skipped,
      options.id
    )
  end
  add_unknown_keys(options, OPTIONS, skipped)
end

---@param instance table
local function initialise(instance)
  for _, holder in ipairs(holders_of_sided_hooks(instance)) do
    if holder.OnInit and not destroyed[instance] then
      holder.OnInit(instance)
    end
  end
end

---If `OnInit` fails, the caller gets no instance to destroy, and what `OnSpawn` took must still be freed.
---@param instance table
local function initialise_or_destroy(instance)
  local failure = cascade.try(nil, initialise, instance)
  if failure and not destroyed[instance] then
    destroyed[instance] = true
    cascade.try(failure, cascade.call_method, instance, "OnDestroy")
  end
  cascade.raise(failure)
end

---The metatable that the instances of one script share.
---@class fastclass.ScriptMetatable
---@field __index table
---@field fastclass_script table
---@field fastclass_has_identity true
---@field fastclass_remove? fun(entity: table) for entities, what takes one out of its world

---@param metatable_for fun(script: table): table makes that metatable, as yet without `fastclass_script`
---@param enter? fun(instance: table, context: any) called before the hooks
---@return fun(script: table|string, options?: table, context?: any): table, string[]
function lifecycle.spawner(metatable_for, enter)
  -- Each value leads to its key, so on Lua 5.1 weak keys alone would keep every script.
  ---@type table<table, fastclass.ScriptMetatable>
  local metatables = setmetatable({}, { __mode = "kv" })

  local function new_metatable(script)
    local hook = script.OnSpawn or script.OnInit or script.OnShutDown or script.OnDestroy
    origin.of[script] = origin.of[script] or type(hook) == "function" and hook or nil
    local metatable = metatable_for(script)
    metatable.fastclass_script, metatables[script] = script, metatable
    return metatable
  end

  return function(script, options, context)
    local metatable, skipped = metatables[script], {}
    if not metatable then
      script = scripts.resolve(script)
      metatable = metatables[script] or new_metatable(script)
    end
    ---@cast script table
    local own, per_instance =
      copy_quickly(script.Properties, needs_lua), copy_quickly(script.PropertiesInstance, needs_lua)
    local own_repeats, other_repeats
    if not own then
      own, own_repeats = properties.copy(script.Properties, "Properties")
    end
    if not per_instance then
      per_instance, other_repeats = properties.copy(script.PropertiesInstance, "PropertiesInstance")
    end
    if options == nil then
      options = NO_OPTIONS
    elseif type(options) ~= "table" then
      error(("expected a table of options such as { id = ... }, not a %s"):format(type(options)), 0)
    elseif not has_only_id(options) then
      apply_options(script, options, own, per_instance, skipped, own_repeats or other_repeats)
    end

    -- Five keys give the table space for eight, so the fields that OnSpawn adds seldom make it grow.
    local instance = {
      id = options.id,
      archetype = options.archetype or nil,
      Properties = own,
      PropertiesInstance = per_instance,
      world = nil,
    }
    recording.set_class(instance, metatable, script)
    local sides = options.server and (options.client and BOTH or SERVER) or options.client and CLIENT
    if sides then
      sides_of[instance] = sides
    end
    if instances_of[script] then
      instances_of[script][instance] = true
    end
    if enter then
      enter(instance, context)
    end

    -- Any hook, or a callback of the world, may destroy the instance.
    if instance.OnSpawn and not (enter and destroyed[instance]) then
      instance:OnSpawn()
    end
    if (sides or instance.OnInit) and instance.OnDestroy then
      initialise_or_destroy(instance)
    elseif sides then
      initialise(instance)
    elseif instance.OnInit and not destroyed[instance] then
      instance:OnInit()
    end
    return instance, skipped
  end
end

---@param instance any
---@return fastclass.ScriptMetatable|{} metatable
local function expect_table(instance)
  if type(instance) ~= "table" then
    error(("expected an instance that spawn returned, not a %s"):format(type(instance)), 0)
  end
  local metatable = getmetatable(instance)
  return type(metatable) == "table" and metatable or {}
end

---@param instance any
---@return table script
local function expect_live_instance(instance)
  local script = rawget(expect_table(instance), "fastclass_script")
  if not script then
    error("expected an instance that spawn returned, not a script or another table", 0)
  elseif destroyed[instance] then
    error("this instance has been destroyed", 0)
  end
  return script
end

---@param instance table
---@param edits table
---@return string[] skipped
function lifecycle.edit(instance, edits)
  local script = expect_live_instance(instance)
  if type(edits) ~= "table" then
    error(("expected a table of edits such as { Properties = ... }, not a %s"):format(type(edits)), 0)
  end
  -- Copies show whether all of it fits. The live tables are then edited in place, as code may hold them.
  local skipped, copies = {}, {}
  for _, name in ipairs({ "Properties", "PropertiesInstance" }) do
    if edits[name] ~= nil then
      copies[name] = properties.copy(instance[name], name)
      separate(copies[name], edits[name])
      override(copies[name], edits[name], script[name], name, skipped, instance.id)
    end
  end
  for name, copy in next, copies do
    if rawget(instance, name) then
      separate(instance[name], edits[name])
      override(instance[name], edits[name], script[name], name, {})
    else
      instance[name] = copy
    end
  end
  add_unknown_keys(edits, EDITS, skipped)
  cascade.call_method(instance, "OnPropertyChange")
  return skipped
end

---@param instance table
---@param ... any for `OnReset`
function lifecycle.reset(instance, ...)
  expect_live_instance(instance)
  if instance.OnReset then
    instance:OnReset(...)
  end
end

---@param holder table
---@param instance table
local function call_shut_down(holder, instance)
  if holder.OnShutDown then
    holder.OnShutDown(instance)
  end
end

---@param instance table
---@param failure? fastclass.Failure
---@return fastclass.Failure
local function call_last_hooks(instance, failure)
  for _, holder in ipairs(holders_of_sided_hooks(instance)) do
    failure = cascade.try(failure, call_shut_down, holder, instance)
  end
  return cascade.try(failure, cascade.call_method, instance, "OnDestroy")
end

---Calls `OnShutDown` and `OnDestroy`, the first time only.
---@param instance table
---@param failure? fastclass.Failure
---@return fastclass.Failure
function lifecycle.shut_down(instance, failure)
  if destroyed[instance] then
    return failure
  end
  destroyed[instance] = true
  if cascade.may_be_too_deep and cascade.postpone(call_last_hooks, instance) then
    return failure
  end
  return call_last_hooks(instance, failure)
end

---@param instance table|false false is the `entity` of a component that has been removed
function lifecycle.destroy(instance)
  if instance == false then
    return
  end
  local remove_from_world = rawget(expect_table(instance), "fastclass_remove")
  if remove_from_world then
    remove_from_world(instance)
  else
    cascade.raise(lifecycle.shut_down(instance))
  end
end

return lifecycle
