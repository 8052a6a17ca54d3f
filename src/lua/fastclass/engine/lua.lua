-- The hot paths in Lua: the engine for LuaJIT and for hosts without native modules, and what the
-- native engines fall back on.
local allocators = require("fastclass.engine.allocators")
local ancestry = require("fastclass.engine.ancestry")
local table_new = require("fastclass.luajit_table").new

local getmetatable, rawget, rawset = getmetatable, rawget, rawset

---@class fastclass.Engine
---@field copy? fun(source: table): table? shallow, or nil if it has `__pairs`; only native engines have it
---@field is_traced? boolean whether LuaJIT compiles it
local engine = {
  name = "lua",
  is_a = ancestry.is_a,
  tracker = allocators.tracker,
  allocate = allocators.unspecialized,
  specialize = allocators.specialize,
}

---@param fields integer
---@return table empty with room for so many fields, where the VM has a way to ask for that
function engine.table_with_room(fields)
  return table_new and table_new(0, fields) or {}
end

---@param object table
---@param key any
---@return any
function engine.index(object, key)
  local slot = rawget(object, "_")[key]
  if slot == nil then
    return getmetatable(object)[key]
  end
  return slot[1]
end

---@param object table
---@param key any
---@param value any
function engine.newindex(object, key, value)
  local slot = rawget(object, "_")[key]
  if slot ~= nil then
    local old = slot[1]
    slot[1] = value
    slot[2](object, value, old)
  else
    rawset(object, key, value)
  end
end

local jit = rawget(_G, "jit")
if jit and jit.status() then
  local traced = require("fastclass.engine.traced")
  engine.index, engine.newindex, engine.specialize = traced.index, traced.newindex, traced.specialize
  engine.is_a, engine.is_traced = ancestry.traced_is_a, true
end

return engine
