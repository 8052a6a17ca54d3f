-- What a random program does with either generation of cocos2d-x's class(), in the form of
-- class_operations.lua.
local unpack = require("lua_tests.support.helpers").unpack

local operations = {}

local function operation(weight, action)
  operations[#operations + 1] = { weight, action }
end

local function random_name(m)
  return m:pick({ "A", "B", "C", "D", "E", "F", ("long"):rep(12) })
end

local function random_parent(m)
  local kind = m:random(16)
  local function create(...)
    m:note(...)
    m:misbehave(true)
    return m:label({ made = true })
  end
  if kind == 1 then
    return m:label(create)
  elseif kind == 2 then
    return m:label({ [".isclass"] = true, create = m:label(create) })
  elseif kind == 3 then
    return m:label({ a = m:random(9), b = false })
  elseif kind == 4 then
    return m:pick({ 5, "text", false })
  end
  -- Ancestries stay small: searching one can take time exponential in its depth.
  local parent = m:pick(m.classes)
  return parent and parent.depth < 6 and parent or nil
end

local function some(m)
  return m:pick(m:one_in(4) and m.classes or m.objects)
end

operation(4, function(m)
  local parents, depth = {}, 0
  for position = 1, m:pick({ 0, 1, 1, 1, 2, 2, 3, 5 }) do
    parents[position] = random_parent(m)
    depth = math.max(depth, type(parents[position]) == "table" and parents[position].depth or 0)
  end
  local class = m.api.class(random_name(m), unpack(parents, 1, 5))
  class.depth = depth + 1
  m:keep(m.classes, class)
  return class.__cname,
    class.super,
    class.__ctype,
    #(rawget(class, "__supers") or {}),
    rawget(class, "ctor") ~= nil
end)

operation(2, function(m)
  local keys = { m:key(), m:key(), m:key() }
  m:pick(m.classes).ctor = m:label(function(self, ...)
    m:note(self.class, ...)
    for _, key in ipairs(keys) do
      self[key] = not m:one_in(16) or nil
    end
    m:misbehave(true)
  end)
end)

operation(10, function(m)
  local class = m:pick(m.classes)
  for _ = 1, m:one_in(8) and 48 or 1 do
    local object = class.create and m:one_in(2) and class:create(m:value()) or class.new(m:value(), nil)
    m:keep(m.objects, object)
    m:note(object.class, getmetatable(object) == class)
  end
end)

operation(30, function(m)
  return some(m)[m:key()]
end)

operation(10, function(m)
  local target, key, value = some(m), m:key(), m:value()
  -- A class that held objects would have the legacy generation copy ever more of them.
  target[key ~= "__index" and key or "a"] = type(value) ~= "table" and value or m:pick({ false, 1 })
end)

operation(1, function(m)
  m:pick(m.classes).__cname = random_name(m)
end)

operation(2, function(m)
  local supers = rawget(m:pick(m.classes), "__supers") or {}
  local mixin = m.api.class(random_name(m))
  mixin[m:pick({ "a", "b", "c" })] = m:random(9)
  supers[#supers + (m:one_in(2) and 1 or 0)] = not m:one_in(3) and mixin or nil
end)

-- The original raises when it meets a parent that is a plain table.
local function has_only_classes(class)
  for _, parent in ipairs(rawget(class, "__supers") or {}) do
    if rawget(parent, "__index") ~= parent or not has_only_classes(parent) then
      return false
    end
  end
  return true
end

operation(10, function(m)
  local object = m:pick(m.objects)
  if m.api.iskindof and has_only_classes(object.class) then
    return m.api.iskindof(object, random_name(m))
  end
end)

operation(1, function(m)
  local object = m:pick(m.objects)
  if m.api.setmetatableindex then
    m.api.setmetatableindex(object, m:pick(m.classes))
    return getmetatable(object).__index, (getmetatable(getmetatable(object)) or {}).__index
  end
end)

-- Walks the original and the copy together, and notes which tables are the same.
operation(4, function(m)
  local tables, keys = {}, {}
  for position = 1, m:random(6) do
    tables[position] = setmetatable({}, m:one_in(4) and m:label({}) or nil)
  end
  for position = 1, m:random(20) do
    keys[position] = m:one_in(2) and m:random(6) or m:pick({ "a", "b", "c", 0.5, true, ("long"):rep(12) })
    m:pick(tables)[keys[position]] = m:one_in(2) and m:pick(tables) or m:pick({ 1, "text", false })
  end
  if m:one_in(4) then
    m:pick(tables)[tables[1]] = "under a table"
  end
  for _, copy in ipairs(m.api.clone(tables)) do
    m:note(m.labels[copy] or m:label(copy), getmetatable(copy))
    for _, key in ipairs(keys) do
      m:note(type(copy[key]) == "table" and not m.labels[copy[key]] and m:label(copy[key]) or copy[key])
    end
  end
end)

return operations
