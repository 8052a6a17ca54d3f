-- Ends LuaJIT's trace where a program constructs one class after another, as a prefab does.
--
-- Otherwise the recorder goes on through constructor after constructor, runs out of constants, throws
-- its work away and tries again. Loops over a few classes are left whole, and so are plain values such
-- as vectors, because only a whole trace can do without allocating a temporary instance.
local jit, coroutine = rawget(_G, "jit"), rawget(_G, "coroutine")

local next, type = next, type

-- A class that has ended a trace does so again only after this many others have.
local LOOP_CLASSES = 8

-- Source text, as a function that all classes called would gather their traces into one long chain.
local STATEMENT = ([[
if shape[5] <= breaks[1] then
  breaks[1] = breaks[1] + 1
  shape[5] = breaks[1] + %d
  end_trace()
end]]):format(LOOP_CLASSES)

local trace_breaks = {
  ---Its one item counts the traces that have been ended.
  breaks = { 0 },
  ---LuaJIT does not compile this cheap function. It starts a new trace after it.
  end_trace = jit and jit.status() and coroutine and coroutine.running,
}

---@param sample table an instance of the class
---@return string statement for its allocator, which sees `shape`, `breaks` and `end_trace`
function trace_breaks.statement_for(sample)
  if trace_breaks.end_trace then
    for _, value in next, sample do
      if type(value) == "table" then
        return STATEMENT
      end
    end
  end
  return ""
end

require("fastclass.cold")(trace_breaks.statement_for)

return trace_breaks
