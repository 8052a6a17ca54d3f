-- The hot paths in Lua: the engine for LuaJIT and for hosts without native modules, and what the
-- native engines fall back on.
local allocators = require("fastclass.engine.allocators")
local table_new = require("fastclass.luajit_table").new

local getmetatable, rawget, rawset = getmetatable, rawget, rawset

---A chain of `_base` this long is taken for a cycle.
local MAX_BASES = 1000000

---@class fastclass.Engine
---@field copy? fun(source: table): table? shallow, or nil if it has `__pairs`; only native engines have it
local engine = {
  name = "lua",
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

-- Four levels cover the game's classes. They are written out because LuaJIT abandons a trace that
-- meets an inner loop.
-- stylua: ignore
---@param value any
---@param class any
---@return boolean
function engine.is_a(value, class)
  local ancestor = getmetatable(value)
  if not ancestor then return false elseif ancestor == class then return true end
  ancestor = ancestor._base
  if not ancestor then return false elseif ancestor == class then return true end
  ancestor = ancestor._base
  if not ancestor then return false elseif ancestor == class then return true end
  ancestor = ancestor._base
  if not ancestor then return false elseif ancestor == class then return true end
  ancestor = ancestor._base
  if not ancestor then return false elseif ancestor == class then return true end
  for _ = 1, MAX_BASES do
    ancestor = ancestor._base
    if not ancestor then return false elseif ancestor == class then return true end
  end
  error("is_a: the chain of _base is a cycle", 0)
end

local jit = rawget(_G, "jit")
if jit and jit.status() then
  local traced = require("fastclass.engine.traced")
  engine.index, engine.newindex, engine.specialize = traced.index, traced.newindex, traced.specialize
end

return engine
