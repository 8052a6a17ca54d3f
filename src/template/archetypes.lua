-- Archetypes: named sets of overrides. They are laid over the script's defaults at each spawn, so they follow a reload.
local key_name = require("support.key_name")
local override = require("template.overrides")
local properties = require("template.properties")
local reload = require("template.reload")
local separate = require("template.separating")

local archetypes = {}

---The overrides of each archetype, by script and name.
---@type table<table, table<string, table>>
local overrides_of = setmetatable({}, { __mode = "k" })

---@param script table
---@param name any
---@param overrides? table
---@return table result the Properties that an instance would get now
---@return string[] skipped
function archetypes.define(script, name, overrides)
  if type(name) ~= "string" then
    error("an archetype needs a name: archetype(script, name, properties)", 0)
  end
  local result, skipped = properties.copy(script.Properties, "Properties"), {}
  separate(result, overrides)
  override(result, overrides or {}, script.Properties, "Properties", skipped)
  overrides_of[script] = overrides_of[script] or {}
  overrides_of[script][name] = properties.copy(overrides or {}, "Properties")
  table.sort(skipped)
  return result, skipped
end

---@param script table
---@param name any
---@param target table an instance's copy of the script's Properties
---@param has_repeats? boolean whether some table may be in two places of it
---@param id? any the instance's
function archetypes.apply(script, name, target, has_repeats, id)
  local by_name = overrides_of[script] or overrides_of[reload.current(script)]
  local overrides = by_name and by_name[name]
  if not overrides then
    error(("this script has no archetype %s: define it with template.archetype"):format(key_name(name)), 0)
  end
  if has_repeats then
    separate(target, overrides)
  end
  -- Its unknown keys were reported when it was defined.
  override(target, overrides, script.Properties, "the archetype's Properties", {}, id)
end

---Hands the archetypes that a file defined while it was being reloaded to the script that stays.
---@param fresh table
---@param script table
function archetypes.move(fresh, script)
  for name, overrides in next, overrides_of[fresh] or {} do
    overrides_of[script] = overrides_of[script] or {}
    overrides_of[script][name] = overrides
  end
  overrides_of[fresh] = nil
end

return archetypes
