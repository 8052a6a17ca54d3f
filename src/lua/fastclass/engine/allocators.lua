-- Making an empty instance in Lua.
--
-- Only a table constructor makes a table at its final size, so a class that is used often gets a
-- function compiled for its fields and props. That function has no loop, and is one trace on LuaJIT.
local cold = require("fastclass.cold")
local trace_breaks = require("fastclass.engine.trace_breaks")

local getmetatable, next, setmetatable, type = getmetatable, next, setmetatable, type
local compile = rawget(_G, "loadstring") or rawget(_G, "load")
local on_luajit = rawget(_G, "jit") ~= nil

---Counts the shape down and makes an instance. It declines, with nil, when a sample is due and
---whenever it cannot do the job. The metatable is the shape's class unless one is given.
---@alias fastclass.Allocate fun(props: any, shape: fastclass.Shape, metatable?: table): table?

---Returns the allocator for such instances, and the second item of their shape.
---@alias fastclass.Specialize fun(fields: table<string, boolean>, prop_names: string[]|false|nil, sample: table): fastclass.Allocate, table|false

---@class fastclass.Record
---@field [1] table<table, string> the live instances, as weak keys
---@field [2] string the value that each is given

---While tracking is on, its one item is the function that gives a class's record.
---@type { [1]: (fun(shape: fastclass.Shape): fastclass.Record)? }
local tracker = { nil }

---@param shape fastclass.Shape
---@param object table
local function track(shape, object)
  local record = shape[4]
  if not record then
    record = tracker[1](shape)
    shape[4] = record
  end
  record[1][object] = record[2]
end

local slots_outside_traces = cold(function(props)
  local slots = {}
  for key, setter in next, props do
    slots[key] = { nil, setter }
  end
  return slots
end)

---Never declines.
---@param props any
---@param shape fastclass.Shape
---@param metatable? table
---@return table
local function general(props, shape, metatable)
  local object
  if props == nil then
    object = setmetatable({}, metatable or shape[1])
  elseif
    on_luajit
    and shape.prop_names ~= false
    and type(props) == "table"
    and getmetatable(props) == nil
  then
    -- Such props get a specialized allocator, so this is rare.
    object = setmetatable({ _ = slots_outside_traces(props) }, metatable or shape[1])
  else
    local slots = {}
    for key, setter in pairs(props) do
      slots[key] = { nil, setter }
    end
    object = setmetatable({ _ = slots }, metatable or shape[1])
  end
  if tracker[1] then
    track(shape, object)
  end
  return object
end

---@type fastclass.Allocate
local function unspecialized(props, shape, metatable)
  local remaining = shape[3]
  if remaining <= 0 then
    return nil
  end
  shape[3] = remaining - 1
  return (general(props, shape, metatable))
end

local SPECIALIZED = [[
local breaks, end_trace, getmetatable, next, setmetatable, tracker, track, type = ...
return function(props, shape, metatable)
  %s
  local remaining, filler = shape[3], %s
  if remaining <= 0 then return nil end
  shape[3] = remaining - 1
  %s
  local object = setmetatable({ %s }, metatable or shape[1])
  if tracker[1] then track(shape, object) end
  return object
end]]

---LuaJIT copies a template that has the keys. Older versions leave some out of it if their value is
---a literal nil, and a trace that then adds one cannot do away with a temporary instance.
---@param entries string[] of the table constructor, added to
---@param names string[]
---@return string filler
local function reserve_by_name(entries, names)
  for _, name in ipairs(names) do
    entries[#entries + 1] = ("[%q] = filler"):format(name)
  end
  return "nil"
end

---Elsewhere each entry costs a store, so there are just enough to round up to the right size.
---@param entries string[] of the table constructor, added to
---@param names string[]
---@return string filler a key that the instance will have
local function reserve_by_count(entries, names)
  local key, count, size = entries[1] and "_" or names[1] or "", #entries + #names, 1
  while size * 2 < count do
    size = size * 2
  end
  for _ = #entries + 1, math.min(count, size + 1) do
    table.insert(entries, 1, "[filler] = nil")
  end
  return ("%q"):format(key)
end

---Mods edit props at any time, so the code checks at each call that they are still the same. A
---change brings the next sample nearer, but not so near that compiling could dominate.
---@param fields table<string, boolean>
---@param prop_names string[]?
---@param opening string the function's first statement
---@return string
local function source_for(fields, prop_names, opening)
  local lines, entries = {}, {}
  local function decline_if(condition)
    lines[#lines + 1] = ("if %s then shape[3] = remaining - 64 return nil end"):format(condition)
  end

  if prop_names then
    decline_if("type(props) ~= 'table' or getmetatable(props) ~= nil")
    local slots, previous = {}, "nil"
    for position, name in ipairs(prop_names) do
      local quoted = ("%q"):format(name)
      lines[#lines + 1] = ("local key%d, setter%d = next(props, %s)"):format(position, position, previous)
      decline_if(("key%d ~= %s"):format(position, quoted))
      slots[position], previous = ("[%s] = { nil, setter%d }"):format(quoted, position), quoted
    end
    -- The slots must be allocated straight after this, which frees the registers. If they are scarce,
    -- x64 LuaJIT from September 2021 to April 2022 miscompiles a `next` that gives nil, and crashes.
    decline_if(("next(props, %s) ~= nil"):format(previous))
    entries[1] = "_ = {" .. table.concat(slots, ",") .. "}"
  else
    decline_if("props ~= nil")
  end

  local names = {}
  for name in next, fields do
    names[#names + 1] = not (prop_names and name == "_") and name or nil
  end
  local filler = (on_luajit and reserve_by_name or reserve_by_count)(entries, names)
  return SPECIALIZED:format(opening, filler, table.concat(lines, "\n"), table.concat(entries, ","))
end

---Classes of one shape share a function, and so its traces.
---@type table<string, fastclass.Allocate>
local by_source = setmetatable({}, { __mode = "v" })

---@type fastclass.Specialize
local function specialize(fields, prop_names, sample)
  if not compile or prop_names == false then
    return unspecialized, false
  end
  local source = source_for(fields, prop_names, trace_breaks.statement_for(sample))
  ---@type fastclass.Allocate?
  local allocate = by_source[source]
  if not allocate then
    local chunk = compile(source, "=fastclass.allocate")
    local breaks, end_trace = trace_breaks.breaks, trace_breaks.end_trace
    -- Compiling fails only when memory or the C stack runs out.
    allocate = chunk and chunk(breaks, end_trace, getmetatable, next, setmetatable, tracker, track, type)
    by_source[source] = allocate
  end
  return allocate or unspecialized, false
end

cold(specialize, source_for, reserve_by_name)

return { tracker = tracker, general = general, unspecialized = unspecialized, specialize = specialize }
