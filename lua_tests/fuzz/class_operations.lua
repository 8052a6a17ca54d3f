-- What a random program does with Class, as a list of { weight, operation }. An operation takes the
-- machine, and what it returns goes into the trace.
local constructors = require("lua_tests.fuzz.constructors")
local h = require("lua_tests.support.helpers")
local finalizable = h.finalizable

-- `presized` counts the bursts of construction after which the class had a key template.
local operations = { presized = 0 }

local function presizes(m)
  return m.api.engine == "direct"
end

-- An allowed difference: see docs/compatibility.md.
local MAY_ASK_METATABLE_FOR_SLOTS = require("fastclass").engine == "lua" and not rawget(_G, "jit")

local function operation(weight, action)
  operations[#operations + 1] = { weight, action }
end

local function random_props(m)
  local props = {}
  for _ = 2, m:random(6) do
    props[m:key()] = m:callback()
  end
  return props
end

local function random_constructor(m)
  local keys = {}
  local has_odd_keys = m:one_in(2)
  for position = 1, m:random(8) - 1 do
    keys[position] = has_odd_keys and m:key() or m:name()
  end
  return m:label(function(self, ...)
    m:note(m:label(self), ...)
    for _, key in ipairs(keys) do
      self[key] = m:one_in(4) and m:value() or not m:one_in(16) or nil
    end
    m:misbehave(true)
  end)
end

local function props_upvalue(class)
  local call = getmetatable(class).__call
  for position = 1, 255 do
    local name, props = debug.getupvalue(call, position)
    if name == "props" then
      return call, position, props
    end
  end
end

local function slots_of(m)
  return rawget(m:pick(m.objects), "_")
end

local function random_slot(m)
  local kind = m:random(8)
  if kind == 1 then
    return setmetatable({}, { __index = m:callback(), __newindex = m:callback() })
  elseif kind == 2 then
    return { [2] = m:callback(), [1] = m:value() }
  elseif kind == 3 then
    return m:pick({ false, 5, "text", {}, { 1 } })
  end
  return kind <= 6 and { m:value(), m:callback() } or nil
end

-- Sorted, since the order of pairs may differ.
local function contents(m, source)
  local entries = {}
  collectgarbage("stop")
  for key, value in next, source do
    entries[#entries + 1] = m:show(key) .. "=" .. m:show(value)
  end
  collectgarbage("restart")
  table.sort(entries)
  return table.concat(entries, ",")
end

operation(3, function(m)
  local base = m:one_in(2) and m:pick(m.classes) or nil
  local class = m.api.Class(
    base,
    not m:one_in(8) and random_constructor(m) or nil,
    not m:one_in(4) and random_props(m) or nil
  )
  m.api.ClassRegistry[m:keep(m.classes, class) or {}] = nil
  return contents(m, m.api.ClassRegistry[class])
end)

operation(30, function(m)
  local class = m:pick(m.classes)
  -- The direct engine gives a class a key template within 31 instances, and takes a series of samples 512 later.
  local burst = m:one_in(200) and 600 or m:one_in(8) and 48 or 0
  for _ = 1, burst do
    -- One constructor that raises must not end a burst.
    local succeeded, object = pcall(class, m:one_in(2) and m:value() or nil)
    if succeeded then
      m:keep(m.objects, object)
      m:note(burst == 48 and contents(m, object))
    end
    m.depth = 0
  end
  m:keep(m.objects, m:one_in(2) and class() or class(m:value(), nil))
  if presizes(m) and h.key_template(class) then
    operations.presized = operations.presized + 1
  end
end)

-- A line of classes whose constructors are source text. Some have a prop, whose setter may add items.
operation(3, function(m)
  local classes = { m.api.Class(h.nothing) }
  local props = m:one_in(3) and { ["f" .. m:random(12)] = m:pick({ h.nothing, constructors.add_items }) }
    or nil
  for depth = 2, 1 + m:random(3) do
    classes[depth] = m.api.Class(classes[depth - 1], constructors.random(m, classes[depth - 1]), props)
  end
  for _ = 1, 6 do
    local object, items = classes[#classes](m:random(3), m:one_in(2) or nil), {}
    for key in next, object do
      items[#items + 1] = type(key) == "number" and key or nil
    end
    m:note(contents(m, object), table.concat(items))
    if m:one_in(4) then
      local depth = 1 + m:random(#classes - 1)
      classes[depth]._ctor = constructors.random(m, classes[depth - 1])
    end
  end
  for _, class in ipairs(classes) do
    m.api.ClassRegistry[class] = nil
  end
end)

-- Weak instances, whose constructor sets keys that nothing else holds and clears them again. One then serves as a
-- base, which copies it. They stay out of the pool, as the two sides would lose their contents at different times.
operation(1, function(m)
  local fields, passing, stamp = m:random(6), m:random(4), ("k"):rep(m:random(60))
  local class = m.api.Class(function(self, id)
    for field = 1, fields do
      self["field" .. field] = id
    end
    -- Nothing is allocated while they are cleared, as Lua 5.2 itself could then read a key that it has freed.
    local keys = {}
    for position = 1, passing do
      keys[position] = stamp .. id .. position
      self[keys[position]] = true
    end
    for position = 1, passing do
      self[keys[position]], keys[position] = nil, false
    end
    collectgarbage("step", 0)
  end)
  class.__mode = m:pick({ "kv", "kv", "k", "v" })
  local last
  for id = 1, 40 do
    last = class(id)
  end
  if m:one_in(4) then
    collectgarbage()
  end
  local child = m.api.Class(last)
  m.api.ClassRegistry[class], m.api.ClassRegistry[child] = nil, nil
  collectgarbage("step", 0)
  return contents(m, last), child.field1
end)

operation(130, function(m)
  return m:pick(m.objects)[m:key()]
end)

operation(130, function(m)
  m:pick(m.objects)[m:key()] = m:value()
end)

operation(20, function(m)
  local class, value = m:pick(m.classes), m:one_in(4) and m:value() or m:pick(m.objects)
  return class.is_instance and class.is_instance(value),
    class.is_a(value, m:one_in(8) and m:value() or m:pick(m.classes)),
    class.is_class and class:is_class()
end)

operation(8, function(m)
  m.api[m:pick({ "addsetter", "removesetter", "makereadonly" })](m:pick(m.objects), m:key(), m:callback())
end)

operation(12, function(m)
  local class, count = m:pick(m.classes), m:random(5) - 1
  local arguments =
    { m:one_in(8) and m:value() or m:pick(m.objects), m:one_in(8) and m:value() or m:key(), m:value(), 4 }
  local event = m:pick({ "__index", "__newindex" })
  local lacks_slots = type(arguments[1]) == "table" and rawget(arguments[1], "_") == nil
  if event == "__index" and lacks_slots and MAY_ASK_METATABLE_FOR_SLOTS then
    return
  end
  return class[event]((rawget(table, "unpack") or unpack)(arguments, 1, count))
end)

operation(8, function(m)
  slots_of(m)[m:key()] = random_slot(m)
end)

operation(4, function(m)
  local position = m:random(2)
  slots_of(m)[m:key()][position] = position == 1 and m:value() or m:callback()
end)

operation(2, function(m)
  setmetatable(slots_of(m), m:pick({ { __index = m:callback() }, { __index = { a = random_slot(m) } }, {} }))
end)

operation(1, function(m)
  rawset(m:pick(m.objects), "_", m:one_in(2) and slots_of(m) or m:pick({ {}, "text", 5, false }) or nil)
end)

operation(4, function(m)
  local call, position, props = props_upvalue(m:pick(m.classes))
  if m:one_in(4) then
    debug.setupvalue(call, position, not m:one_in(4) and random_props(m) or nil)
  else
    props[m:key()] = m:one_in(2) and m:callback() or nil
  end
end)

operation(8, function(m)
  local key = m:key()
  m:pick(m.classes)[key == "__index" and "_ctor" or key] = key == "__index" and random_constructor(m)
    or m:value()
end)

operation(2, function(m)
  local class, other = m:pick(m.classes), m:pick(m.classes)
  -- Only an older class may become a base, since class.lua hangs on a cycle.
  class._base = m.labels[other] < m.labels[class] and other or nil
end)

operation(2, function(m)
  m:pick(m.classes).__metatable = m:one_in(3) and m:pick({ m:pick(m.classes), "text", false }) or nil
end)

operation(3, function(m)
  m.equal = m.equal or m:callback()
  local event = m:pick({ "__index", "__eq" })
  local handler = event == "__eq" and m.equal or m:pick({ m:callback(), { a = m:value() } })
  getmetatable(m:pick(m.classes))[event] = m:one_in(2) and handler or nil
end)

operation(1, function(m)
  debug.setmetatable(assert(m:pick(m.objects)), not m:one_in(4) and m:pick(m.classes) or nil)
end)

-- An instance as a metatable: the VM remembers which metamethods it lacks.
operation(20, function(m)
  local object = m:pick(m.objects)
  local user = setmetatable({}, object)
  m:note(user.stamp)
  object.__index = m:one_in(2) and m:value() or nil
  return user.stamp
end)

operation(4, function(m)
  local object = m:pick(m.objects)
  local slots = rawget(object, "_")
  return contents(m, object), type(slots) == "table" and contents(m, slots)
end)

-- Finalizers fire in the middle of other operations, and edit live tables. They add only keys that
-- no program reads, and remove those again, as the two sides collect at different times.
operation(4, function(m)
  local edited = m:pick(m.objects)
  local count = m:random(40)
  finalizable(function()
    for key = 1, edited and count or 0 do
      rawset(edited, -key - 0.25, true)
    end
    for key = 1, edited and count or 0 do
      rawset(edited, -key - 0.25, nil)
    end
  end)
end)

operation(25, function()
  collectgarbage("step", 0)
end)

return operations
