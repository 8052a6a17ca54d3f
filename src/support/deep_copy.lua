-- Copies a value and every table that it reaches, keys too. Cycles and shared tables keep their
-- shape, and metatables are shared. It does not recurse, so any depth will do.
local host = require("support.host")
local runtime = require("support.runtime")

local getmetatable, next, setmetatable, type = host.getmetatable, host.next, host.setmetatable, host.type

---It returns nothing for what it leaves to Lua, and where `objects_to` is true of a metatable.
---@type { copy?: fun(source: any, objects_to?: fun(metatable: table): any): table? }
local native = ...
local copy_natively, builtin_pairs = native.copy, runtime.builtin_pairs
local table_new = runtime.table_extension("new")

local RAW_STEP = pairs({})
---On stock Lua any call may run finalizers, and on LuaJIT only making a table.
local STEPS_MAY_COLLECT = not runtime.is_luajit

---On LuaJIT, counting costs less than growing.
---@param source table
---@return table
local function blank_for(source)
  if not table_new then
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
local function start_work(root, root_copy)
  local work = table_new and table_new(8, 8) or {}
  work[root] = root_copy
  return work
end

---A finalizer that adds a key makes a traversal pass over others, and then the table is traversed again.
---@param copy table
---@param source table
---@param work? table
---@return boolean
local function has_all_keys(copy, source, work)
  for key in next, source do
    if
      copy[key] == nil
      and type(copy[key]) == "nil"
      and not (type(key) == "table" and work and work[key])
    then
      return false
    end
  end
  return true
end

---@param root table
---@param entries_of? fun(source: table): table gives the table whose entries the copy gets
---@return table
local function copy_in_lua(root, entries_of)
  -- `work` has each copy under its source, and the pending sources as its items.
  local root_copy, work, count = blank_for(root), nil, 0
  local source, copy = root, root_copy
  while true do
    local step, entries, first = pairs(entries_of and entries_of(source) or source)
    local count_before = count
    for source_key, source_value in step, entries, first do
      local key, value = source_key, source_value
      if type(key) == "table" then
        work = work or start_work(root, root_copy)
        key = work[source_key]
        if not key then
          key, count = blank_for(source_key), count + 1
          work[source_key], work[count] = key, source_key
        end
      end
      if type(value) == "table" then
        work = work or start_work(root, root_copy)
        value = work[source_value]
        if not value then
          value, count = blank_for(source_value), count + 1
          work[source_value], work[count] = value, source_value
        end
      end
      copy[key] = value
    end
    local may_be_upset = step == RAW_STEP and (STEPS_MAY_COLLECT or count > count_before)
    if not may_be_upset or has_all_keys(copy, entries, work) then
      local metatable = getmetatable(source)
      if metatable ~= nil then
        setmetatable(copy, metatable)
      end
      if count == 0 or not work then
        return root_copy
      end
      source, count = work[count], count - 1
      copy = work[source]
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
  return copy_natively and pairs == builtin_pairs and copy_natively(value) or copy_in_lua(value)
end

deep_copy.natively, deep_copy.in_lua = copy_natively, copy_in_lua

return deep_copy
