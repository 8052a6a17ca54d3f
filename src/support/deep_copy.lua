-- Copies a value and every table that it reaches, keys too. Cycles and shared tables keep their
-- shape, and metatables are shared. It does not recurse, so any depth will do.
local host = require("support.host")

local getmetatable, next, setmetatable, type = host.getmetatable, host.next, host.setmetatable, host.type

---It returns nothing for what it leaves to Lua, and where `objects_to` is true of a metatable.
---@type { copy?: fun(source: any, objects_to?: fun(metatable: table): any): table? }
local native = ...
local copy_natively, builtin_pairs = native.copy, host.builtin_pairs
local table_new = host.table_extension("new")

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

---@param root table
---@param entries_of? fun(source: table): table gives the table whose entries the copy gets
---@return table
local function copy_in_lua(root, entries_of)
  -- `work` has each copy under its source, and the pending sources as its items.
  local root_copy, work, count = blank_for(root), nil, 0
  local source, copy = root, root_copy
  while true do
    for source_key, source_value in pairs(entries_of and entries_of(source) or source) do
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
