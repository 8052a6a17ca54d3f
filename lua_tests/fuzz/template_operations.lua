-- What a random program does with templates, in the form of class_operations.lua: it spawns and edits instances of
-- random scripts, and writes to them, which no other instance may notice.
local Class = require("fastclass").Class

local CLASSES = { Class(function() end), Class(function() end) }
local KEYS = { "one", "two", "three", "four", "five" }

local function random_scalar(m)
  return m:pick({ m:random(9), m:random(9) + 0.5, true, false, "text", "7" })
end

local function random_record(m, depth, random_value)
  local record = {}
  for _ = 1, m:random(4) do
    record[m:pick(KEYS)] = random_value(m, depth + 1)
  end
  return record
end

local function random_default(m, depth)
  local kind = m:random(depth < 3 and 10 or 5)
  if kind <= 5 then
    return random_scalar(m)
  elseif kind == 6 then
    return m:pick(CLASSES)
  elseif kind <= 8 then
    return random_record(m, depth, random_default)
  end
  local list, item_kind = {}, m:random(3)
  for position = 1, m:random(4) - 1 do
    list[position] = item_kind == 1 and random_record(m, depth, random_scalar)
      or item_kind == 2 and m:random(9)
      or random_scalar(m)
  end
  return list
end

-- Mostly one that suits the default.
local function random_override(m, default, depth)
  local is_data = type(default) == "table" and getmetatable(default) == nil
  if m:one_in(30) then
    return m:pick({ true, 5, "nonsense", {} })
  elseif default == nil then
    return random_default(m, depth)
  elseif type(default) == "number" then
    return m:pick({ m:random(99), " " .. m:random(99), "-2.5" })
  elseif type(default) == "boolean" then
    return m:pick({ true, false, "True", " false", 0, "1" })
  elseif not is_data then
    return type(default) == "string" and "other" or m:pick(CLASSES)
  end
  local given = {}
  if type(next(default)) == "string" then
    for _, key in ipairs(KEYS) do
      if m:one_in(default[key] == nil and 10 or 2) then
        given[key] = random_override(m, default[key], depth + 1)
      end
    end
  else
    for position = 1, m:random(5) - 1 do
      given[position] = random_override(m, m:pick(default), depth + 1)
    end
  end
  return given
end

local function spelt(value)
  if type(value) ~= "table" or getmetatable(value) then
    return type(value) == "number" and ("%g"):format(value) or type(value) .. " " .. tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = key .. "=" .. spelt(item)
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

-- Changes every number and string, at any depth.
local function scribble_on(values)
  for key, value in pairs(values) do
    if type(value) == "table" and not getmetatable(value) then
      scribble_on(value)
    elseif type(value) == "number" or type(value) == "string" then
      values[key] = type(value) == "number" and value + 100 or value .. "0"
    end
  end
end

local function new_script(m)
  local script = { Properties = random_record(m, 0, random_default) }
  m.api.archetype(script, "kind", {})
  m:keep(m.classes, script)
end

local function some_script(m)
  if not m.classes[1] then
    new_script(m)
  end
  return m:pick(m.classes)
end

local function spawn(m)
  local script = some_script(m)
  local overrides = random_override(m, script.Properties, 0)
  local instance, skipped =
    m.api.spawn(script, { archetype = m:one_in(2) and "kind" or nil, Properties = overrides })
  scribble_on(overrides)
  m:note(spelt(instance.Properties), spelt(skipped), spelt(script.Properties))
  m:keep(m.objects, { instance = instance, script = script })
end

return {
  { 1, new_script },
  { 10, spawn },
  {
    2,
    function(m)
      local script = some_script(m)
      local overrides = random_override(m, script.Properties, 0)
      local result, skipped = m.api.archetype(script, "kind", overrides)
      m:note(spelt(result), spelt(skipped))
      scribble_on(result)
      scribble_on(overrides)
    end,
  },
  {
    4,
    function(m)
      local spawned = assert(m:pick(m.objects))
      local edits = { Properties = random_override(m, spawned.script.Properties, 0) }
      local succeeded, skipped = pcall(m.api.edit, spawned.instance, edits)
      m:note(succeeded and spelt(skipped), spelt(spawned.instance.Properties))
    end,
  },
  {
    4,
    function(m)
      scribble_on(assert(m:pick(m.objects)).instance.Properties)
      m:note(spelt(m:pick(m.objects).instance.Properties))
    end,
  },
  -- New defaults, as after a reload.
  {
    1,
    function(m)
      scribble_on(some_script(m).Properties)
    end,
  },
}
