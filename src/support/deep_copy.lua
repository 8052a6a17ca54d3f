-- Copies a value and every table that it reaches, keys too. Cycles and shared tables keep their
-- shape, and metatables are shared. It does not recurse, so any depth will do.
local host = require("support.host")
local runtime = require("support.runtime")

---The native copy returns nothing when Lua must do the work. If `is_special` is given, that includes three cases: it is true
---of some table's metatable, a nested table holds a function and so may be a class, or a table is in two places.
---@type { copy?: fun(source: any, is_special?: fun(metatable: table): any): table? }
local native = ...
local copy_natively, builtin_pairs = native.copy, runtime.builtin_pairs
local table_new = runtime.table_extension("new")

---The function that `pairs` returns for a table without `__pairs`.
local RAW_STEP = pairs({})
---On stock Lua any call may run finalizers, and on LuaJIT only making a table.
local STEPS_MAY_COLLECT = not host.is_luajit

---On LuaJIT, counting a table's keys costs less than growing its copy, unless the loop has to do without ITERN.
local IS_COUNTING_CHEAP = host.is_luajit and not host.has_faulty_pairs

---An empty table for the copy, of the source's size where that pays.
---@param source table
---@return table
local function empty_copy_of(source)
  if not (table_new and IS_COUNTING_CHEAP) then
    return {}
  end
  local count, items = 0, 0
  for key in next, source do
    count = count + 1
    items = key == count and count or items
  end
  return table_new(items, count - items)
end

---@param root table
---@param root_copy table
---@return table
local function new_copies(root, root_copy)
  local copies = table_new and table_new(8, 8) or {}
  copies[root] = root_copy
  return copies
end

---If a finalizer adds a key to a table while `next` walks it, the walk may skip other keys. This finds out, so that
---the table can be walked again.
---@param copy table
---@param source table
---@param copies? table
---@return boolean
local function has_all_keys(copy, source, copies)
  for key in next, source do
    if
      not copy[key]
      and type(copy[key]) == "nil"
      and not (type(key) == "table" and copies and copies[key])
    then
      return false
    end
  end
  return true
end

---@param root table
---@param entries_of? fun(source: table): table gives the table whose entries the copy gets
---@param is_shared? fun(source: table): boolean whether a nested table is to stay as it is
---@param copy_cdata? fun(value: any): any
---@return table copy
---@return boolean has_repeats whether some table may be in two places of it
local function copy_in_lua(root, entries_of, is_shared, copy_cdata)
  -- `copies` has each copy under its source. Its items are the sources whose entries are still to be copied.
  local root_copy, copies, count = empty_copy_of(root), nil, 0
  local source, copy, has_repeats = root, root_copy, false
  while true do
    local step, entries, first = pairs(entries_of and entries_of(source) or source)
    local count_before = count
    for source_key, source_value in step, entries, first do
      local key, value = source_key, source_value
      if type(key) == "table" then
        copies = copies or new_copies(root, root_copy)
        key = copies[source_key]
        if not key and is_shared and is_shared(source_key) then
          key, copies[source_key] = source_key, source_key
        elseif not key then
          key, count = empty_copy_of(source_key), count + 1
          copies[source_key], copies[count] = key, source_key
        end
      end
      local kind = type(value)
      if kind == "cdata" and copy_cdata then
        value = copy_cdata(value)
      elseif kind == "table" then
        copies = copies or new_copies(root, root_copy)
        value = copies[source_value]
        if value then
          has_repeats = true
        elseif is_shared and is_shared(source_value) then
          value = source_value
        else
          value, count = empty_copy_of(source_value), count + 1
          copies[source_value], copies[count] = value, source_value
        end
      end
      copy[key] = value
    end
    local may_have_skipped = step == RAW_STEP and (STEPS_MAY_COLLECT or count > count_before)
    if not may_have_skipped or has_all_keys(copy, entries, copies) then
      local metatable = getmetatable(source)
      if metatable ~= nil then
        setmetatable(copy, metatable)
      end
      if count == 0 or not copies then
        return root_copy, has_repeats
      end
      source, count = copies[count], count - 1
      copy = copies[source]
    end
  end
end

local deep_copy = {}

---@generic T
---@param value T
---@return T
function deep_copy.any(value)
  if type(value) ~= "table" then
    return value
  end
  return copy_natively and pairs == builtin_pairs and copy_natively(value) or (copy_in_lua(value))
end

deep_copy.natively, deep_copy.in_lua = copy_natively, copy_in_lua

return deep_copy
