-- Copies a value and every table that it reaches, keys too. Cycles and shared tables keep their
-- shape, and metatables are shared. It does not recurse, so any depth will do.
local engine = require("fastclass.engine")
local raw_pairs = require("fastclass.raw_pairs")

local getmetatable, setmetatable, type = getmetatable, setmetatable, type

---@type (fun(source: table): table?)?
local native = engine.name ~= "lua" and require("fastclass.native.deep_copy")(engine.name) or nil

---@param root table
---@return table
local function copy_in_lua(root)
  local copies, pending, count = { [root] = {} }, { root }, 1
  while count > 0 do
    local source = pending[count]
    local copy = copies[source]
    count = count - 1
    for source_key, source_value in pairs(source) do
      local key, value = source_key, source_value
      if type(key) == "table" then
        key = copies[source_key]
        if not key then
          key, count = {}, count + 1
          copies[source_key], pending[count] = key, source_key
        end
      end
      if type(value) == "table" then
        value = copies[source_value]
        if not value then
          value, count = {}, count + 1
          copies[source_value], pending[count] = value, source_value
        end
      end
      copy[key] = value
    end
    local metatable = getmetatable(source)
    if metatable ~= nil then
      setmetatable(copy, metatable)
    end
  end
  return copies[root]
end

---@generic T
---@param value T
---@return T
return function(value)
  if type(value) ~= "table" then
    return value
  end
  return native and pairs == raw_pairs and native(value) or copy_in_lua(value)
end
