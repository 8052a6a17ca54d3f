-- `is_a` in Lua. The levels that cover the game's classes are written out, because LuaJIT abandons a
-- trace that meets an inner loop.
local host = require("support.host")

local error, getmetatable = host.error, host.getmetatable

---A chain of `_base` this long is taken for a cycle.
local MAX_BASES = 1000000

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
---@return fun(value: any, class: any): boolean
return function()
  -- Without an upvalue of its own, Lua 5.2 and 5.3 would give the last closure again.
  local metatable_of = getmetatable
  return function(value, class)
    local ancestor = metatable_of(value)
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
end
