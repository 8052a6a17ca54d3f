-- The contract (docs/compatibility.md) in plain Lua: the oracle of the tests and the baseline of the
-- benchmarks. Like the game's file, it defines globals when run.
--
-- Do not tune it. It must cost what the game's file costs, so it reads library functions from the
-- globals and lets its tables grow one field at a time.

-- Benchmarks switch this on by editing the text, as the game's developers do.
local TrackClassInstances = false

ClassRegistry = {}

local function __index(object, key)
  local slot = rawget(object, "_")[key]
  if slot == nil then
    return getmetatable(object)[key]
  end
  return slot[1]
end

local function __newindex(object, key, new)
  local slot = rawget(object, "_")[key]
  if slot ~= nil then
    local previous = slot[1]
    slot[1] = new
    slot[2](object, new, previous)
    return
  end
  rawset(object, key, new)
end

local function descends_from(value, wanted)
  local ancestor = getmetatable(value)
  while ancestor do
    if ancestor == wanted then
      return true
    end
    ancestor = ancestor._base
  end
  return false
end

local function has_own_is_instance(value)
  return rawget(value, "is_instance") ~= nil
end

local function untracked_call(class, props)
  return function(_, ...)
    local instance = {}
    if props ~= nil then
      instance._ = {}
      for name, setter in pairs(props) do
        instance._[name] = { nil, setter }
      end
    end
    setmetatable(instance, class)
    if class._ctor then
      class._ctor(instance, ...)
    end
    return instance
  end
end

local function tracked_call(class, props, meta)
  ClassTrackingTable = ClassTrackingTable or {}
  ClassTrackingTable[meta] = setmetatable({}, { __mode = "k" })
  local label = tostring(class)
  return function(_, ...)
    local instance = {}
    if props ~= nil then
      instance._ = {}
      for name, setter in pairs(props) do
        instance._[name] = { nil, setter }
      end
    end
    ClassTrackingTable[meta][setmetatable(instance, class)] = label
    if class._ctor then
      class._ctor(instance, ...)
    end
    return instance
  end
end

function Class(base, constructor, props)
  local class, inherited, meta = {}, {}, {}
  if type(base) == "table" then
    for key, member in pairs(base) do
      class[key], inherited[key] = member, member
    end
    class._base = base
  elseif not constructor and type(base) == "function" then
    constructor = base
  end

  if props == nil then
    class.__index = class
  else
    class.__index, class.__newindex = __index, __newindex
  end
  class._ctor = constructor
  class.is_a = descends_from
  class.is_class = has_own_is_instance
  function class.is_instance(value)
    return type(value) == "table" and descends_from(value, class)
  end

  meta.__call = (TrackClassInstances and tracked_call or untracked_call)(class, props, meta)
  ClassRegistry[setmetatable(class, meta)] = inherited
  return class
end

local function guard(object, key, setter, complaint)
  local slots = rawget(object, "_")
  assert(slots ~= nil, complaint)
  local existing = slots[key]
  if existing == nil then
    slots[key] = { object[key], setter }
    rawset(object, key, nil)
  else
    existing[2] = setter
  end
end

local function insist_on_same(_, new, previous)
  assert(new == previous, "Cannot change read only property")
end

function makereadonly(object, key)
  guard(object, key, insist_on_same, "Class does not support read only properties")
end

function addsetter(object, key, setter)
  guard(object, key, setter, "Class does not support property setters")
end

function removesetter(object, key)
  local slots = rawget(object, "_")
  if slots ~= nil and slots[key] ~= nil then
    rawset(object, key, slots[key][1])
    slots[key] = nil
  end
end

function ReloadedClass(class)
  ClassRegistry[class] = nil
end

-- The model has no report, which is an allowed difference.
function HandleClassInstanceTracking() end
