-- The `next` and `pairs` for the loops that fastclass adds to a program.
--
-- LuaJIT has a special instruction, ITERN, for `for ... in pairs(t)` and `for ... in next, t`. Builds that call
-- themselves 2.1.0-beta3 can compile it wrongly, and then crash or hang. It is used only if the loop's iterator is
-- the built-in `next`, so on those builds the iterator is a Lua function around that.
local host = require("support.host")
local runtime = require("support.runtime")

local builtin_next = host.builtin_next

local traversal = {}

---@type fun(source: table, key?: any): any, any
traversal.next = builtin_next

---Like the programs that it serves, this calls whatever the global `pairs` is at the time.
---@param source any
---@return function step
---@return any state
---@return any first
function traversal.pairs(source)
  return pairs(source)
end

if runtime.has_faulty_pairs then
  local function wrapped_next(source, key)
    return builtin_next(source, key)
  end
  traversal.next = wrapped_next

  traversal.pairs = function(source)
    local step, state, first = pairs(source)
    return step == builtin_next and wrapped_next or step, state, first
  end
end

return traversal
