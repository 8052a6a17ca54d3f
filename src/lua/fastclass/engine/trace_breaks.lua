-- Ends LuaJIT's trace where a program constructs one class after another, as a prefab does.
--
-- Otherwise the recorder goes on through constructor after constructor, runs out of constants, throws
-- its work away and tries again. Loops over a few classes are left whole, and so are plain values such
-- as vectors, because only a whole trace can do without allocating a temporary instance.
local jit, coroutine = rawget(_G, "jit"), rawget(_G, "coroutine")

local next, type = next, type
-- LuaJIT does not compile this cheap function. It starts a new trace after it.
local end_trace = coroutine and coroutine.running

-- A class that has ended a trace does so again only after this many others have.
local LOOP_CLASSES = 8

local break_count = 0

---@param object table
---@return boolean
local function holds_a_table(object)
  for _, value in next, object do
    if type(value) == "table" then
      return true
    end
  end
  return false
end

---@param allocate fastclass.Allocate
---@param sample table an instance of the class
---@return fastclass.Allocate
local function with_breaks(allocate, sample)
  if not (end_trace and holds_a_table(sample)) then
    return allocate
  end
  local next_break = 0
  return function(props, shape, metatable)
    if next_break <= break_count then
      break_count = break_count + 1
      next_break = break_count + LOOP_CLASSES
      end_trace()
    end
    return (allocate(props, shape, metatable))
  end
end

-- Not through cold.lua, which would keep the function that is returned out of traces too.
jit.off(holds_a_table)
jit.off(with_breaks)

return with_breaks
