-- The overrides of fastclass.template as docs/template.md describes them, done naively.
-- It knows records, lists and classes, and no vectors or metatables.
local template = {}

local archetypes = setmetatable({}, { __mode = "k" })

local function is_data(value)
  return type(value) == "table" and getmetatable(value) == nil
end

local function copy(value)
  if not is_data(value) then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

local function converted(value, kind)
  if type(value) == kind then
    return value
  elseif kind == "boolean" then
    local text = tostring(value):lower():match("%S*$")
    return text == "true" or text == "1" or not assert(text == "false" or text == "0")
  end
  return assert(kind == "number" and type(value) == "string" and tonumber(value))
end

-- A value for a place where the defaults have `examples`. It gets their type, if they agree.
local function like(value, examples)
  for _, example in ipairs(examples) do
    if type(example) ~= type(examples[1]) then
      return copy(value)
    end
  end
  if examples[1] == nil then
    return copy(value)
  elseif not (is_data(examples[1]) and is_data(value)) then
    return copy(converted(value, type(examples[1])))
  end
  local result = {}
  for key, item in pairs(value) do
    local inner = {}
    for _, example in ipairs(examples) do
      for _, candidate in ipairs(type(key) == "number" and example or { example[key] }) do
        inner[#inner + 1] = candidate
      end
    end
    result[key] = like(item, inner)
  end
  return result
end

local function has_holes(source)
  local count = 0
  for key in pairs(source) do
    count = count + (type(key) == "number" and 1 or 0)
  end
  for position = 1, count do
    if source[position] == nil then
      return true
    end
  end
  return false
end

local function merge(target, overrides, defaults, path, skipped)
  assert(is_data(overrides))
  for key, value in pairs(overrides) do
    local default = defaults[key]
    local inner_path = (type(key) == "number" and "%s[%d]" or "%s.%s"):format(path, key)
    if default == nil then
      skipped[#skipped + 1] = inner_path
    elseif is_data(default) and (type(next(default)) == "string" or has_holes(default)) then
      merge(target[key], value, default, inner_path, skipped)
    else
      assert(not (is_data(default) and default[1] ~= nil and is_data(value) and has_holes(value)))
      target[key] = like(value, { default })
    end
  end
  table.sort(skipped)
  return target, skipped
end

function template.archetype(script, name, overrides)
  local result, skipped = merge(copy(script.Properties), overrides, script.Properties, "Properties", {})
  archetypes[script] = archetypes[script] or {}
  archetypes[script][name] = copy(overrides)
  return result, skipped
end

function template.spawn(script, options)
  local defaults = script.Properties
  local own = copy(defaults)
  if options.archetype then
    merge(own, assert(archetypes[script][options.archetype]), defaults, "", {})
  end
  local _, skipped = merge(own, options.Properties, defaults, "Properties", {})
  return { Properties = own, script = script }, skipped
end

function template.edit(instance, edits)
  local own, skipped =
    merge(copy(instance.Properties), edits.Properties, instance.script.Properties, "Properties", {})
  instance.Properties = own
  return skipped
end

return template
