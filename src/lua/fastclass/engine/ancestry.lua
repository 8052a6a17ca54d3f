-- `is_a` in Lua. The levels that cover the game's classes are written out, because LuaJIT abandons a
-- trace that meets an inner loop.
local getmetatable, rawget, type = getmetatable, rawget, type
local debug = rawget(_G, "debug")
local real_metatable = debug and debug.getmetatable

---A chain of `_base` this long is taken for a cycle.
local MAX_BASES = 1000000

local ancestry = {}

---@param ancestor any the first to compare
---@param class any
---@return boolean
local function search(ancestor, class)
  if not ancestor then
    return false
  end
  for _ = 1, MAX_BASES do
    if ancestor == class then
      return true
    end
    ancestor = ancestor._base
    if not ancestor then
      return false
    end
  end
  error("is_a: the chain of _base is a cycle", 0)
end

-- stylua: ignore
---@param value any
---@param class any
---@return boolean
function ancestry.is_a(value, class)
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
  return (search(ancestor._base, class))
end

-- stylua: ignore
---A trace looks for `__eq` on the left operand alone. With `class` there it looks once, not at each
---level, and the order is unseen: LuaJIT calls `__eq` on two tables only if both have it. Bases are
---read raw, so that no code can give `class` one on the way.
---@param value any
---@param class any
---@return boolean
local function traced_is_a(value, class)
  local ancestor, metatable = getmetatable(value), real_metatable(class)
  if type(ancestor) ~= "table" or type(class) ~= "table" or (metatable and type(rawget(metatable, "__eq")) ~= "nil") then
    return (search(ancestor, class))
  elseif class == ancestor then
    return true
  end
  local base = rawget(ancestor, "_base")
  if type(base) ~= "table" then return (search(ancestor._base, class)) elseif class == base then return true end
  ancestor, base = base, rawget(base, "_base")
  if type(base) ~= "table" then return (search(ancestor._base, class)) elseif class == base then return true end
  ancestor, base = base, rawget(base, "_base")
  if type(base) ~= "table" then return (search(ancestor._base, class)) elseif class == base then return true end
  ancestor, base = base, rawget(base, "_base")
  if type(base) ~= "table" then return (search(ancestor._base, class)) elseif class == base then return true end
  return (search(base._base, class))
end

ancestry.traced_is_a = real_metatable and traced_is_a or ancestry.is_a

return ancestry
