-- `is_a` in Lua: is `class` the value's metatable, or reached from that by following `_base`?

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
---Makes an `is_a`. Its first five steps are written out, because LuaJIT abandons a trace that meets an inner loop.
---@return fun(value: any, class: any): boolean
return function()
  -- In the older generation each class has its own `is_a`. Lua 5.2 and 5.3 would reuse the last closure if
  -- it had the same upvalues, so give each a new one.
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
