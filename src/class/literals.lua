-- Makes a `__call` for LuaJIT that starts each instance as a table literal with the class's sure keys.
--
-- `{}` followed by eight stores is four rehashes. A literal that names the keys is one copy, and the stores then find
-- their nodes in place. Its values are all nil, so to a program it is an empty table.
--
-- A class gets its `__call` once, when it is defined. Counting instances, or swapping the function later, keeps some
-- loops from compiling.
local compile = require("support.compile")
local fill_slots = require("engine.lua.props").fill_slots
local find_sure_keys = require("class.sure_keys")
local recording = require("support.recording").current
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local format = string.format
local concat, insert = table.concat, table.insert

---The `__call` of construction.lua, but for its two literals and the test of whether the first still suits. Older
---LuaJITs would drop the keys of `{ x = nil }`, so the values are a variable. Mods replace the upvalue `props`, and a
---trace would take it for a constant if nothing ever assigned to it.
local SOURCE = [[
local rawget, fill_slots, recording, class, props, extra_setter, %s = ...
props = props
return function(_, ...)
local none
local slots, constructor = props ~= nil and fill_slots({%s}, props, extra_setter), class._ctor
local object = %s and {%s} or {}
if slots then object._ = slots end
recording.set_class(object, class)
if constructor then class._ctor(object, ...) end
return object
end]]

local MAX_PROPS = 16

---Compiled code, which classes with the same keys share. It stays for as long as a `__call` that it has made.
---@type table<string, function>, table<function, function>
local maker_for, maker_of = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })

---@param keys string[]
---@return string
local function fields_of(keys)
  local fields = {}
  for position = 1, #keys do
    fields[position] = format("[%q] = none", keys[position])
  end
  return concat(fields, ", ")
end

---@param keys string[]
---@param slot_keys string[]
---@param bases integer how many bases' constructors must be tested
---@return function? maker
local function compile_maker(keys, slot_keys, bases)
  local parameters, test = "scanned", "constructor == scanned"
  for base = 1, bases do
    parameters = format("%s, base%d, scanned%d", parameters, base, base)
    test = format('%s and rawget(base%d, "_ctor") == scanned%d', test, base, base)
  end
  local source = format(SOURCE, parameters, fields_of(slot_keys), test, fields_of(keys))
  return (compile(source, "=fastclass.class.literals"))
end

---@param props table
---@param extra_setter? function
---@return string[] names the keys of an instance's `_`
local function slot_keys_of(props, extra_setter)
  local names = { extra_setter and "_" }
  for key in next, props do
    if type(key) == "string" and #names < MAX_PROPS then
      names[#names + 1] = key
    end
  end
  return names
end

---@param classes table[]
---@param position integer
---@return any ... each class from that position on, followed by its constructor
local function with_constructors(classes, position)
  local class = classes[position]
  if class then
    return class, rawget(class, "_ctor"), with_constructors(classes, position + 1)
  end
end

local NO_KEYS = {}

---@param class table
---@param props any
---@param extra_setter? function
---@return function? call nil if a literal would not help
return function(class, props, extra_setter)
  local keys, classes = find_sure_keys(class, props)
  if not keys or #keys == 0 and props == nil then
    return nil
  end
  local slot_keys = NO_KEYS
  if props ~= nil then
    -- The first key is always in the node that its hash picks, and every access to a prop looks for `_`.
    insert(keys, 1, "_")
    slot_keys = slot_keys_of(props, extra_setter)
  end

  -- Keys with a zero byte can give two classes one signature. Their literals then still have the right size.
  local signature =
    format("%d %d %d %s\0%s", #classes, #keys, #slot_keys, concat(keys, "\0"), concat(slot_keys, "\0"))
  local maker = maker_for[signature] or compile_maker(keys, slot_keys, #classes - 1)
  if not maker then
    return nil
  end
  local call = maker(
    rawget,
    fill_slots,
    recording,
    class,
    props,
    extra_setter,
    rawget(class, "_ctor"),
    with_constructors(classes, 2)
  )
  maker_for[signature], maker_of[call] = maker, maker
  return call
end
