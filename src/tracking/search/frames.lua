-- Finds the frames of a thread's call stack.
--
-- Lua 5.1 counts each tail call that a frame has made as a level of the stack, with nothing in it. A state machine that
-- is written with tail calls may have billions of those.
local collector = require("tracking.collector")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---After this many empty levels in a row we leap over the rest. A leap can also pass over a frame that lies between
---two such runs, as Lua does not say where a run ends.
local LEVELS_BEFORE_LEAPING = 1000000
---The size of a result of `debug.getinfo`.
local INFO_BYTES = 160

local frames = {}

---@param thread thread? nil for the running one, whose levels count from the caller of this function
---@param level integer
---@return function|false|nil code false for an empty level, and nil after the last
local function function_at(thread, level)
  collector.note_garbage(INFO_BYTES)
  local info
  if thread then
    info = debug.getinfo(thread, level, "f")
  else
    info = debug.getinfo(level + 1, "f")
  end
  return info and (info.func or false)
end

---@param thread thread? nil for the running one, whose levels count from the caller of this function
---@param level integer
---@return integer level the first from that one on that has a function
---@return function? code nil if there is none
function frames.first_from(thread, level)
  local own_frames = thread and 0 or 1
  local code, empty_levels, leap = function_at(thread, level + own_frames), 0, 1
  while code == false do
    local ahead = function_at(thread, level + own_frames + leap)
    if ahead == false or leap == 1 then
      level, code, empty_levels = level + leap, ahead, empty_levels + leap
      leap = empty_levels > LEVELS_BEFORE_LEAPING and leap * 2 or 1
    else
      leap = leap / 2
    end
  end
  return level, type(code) == "function" and code or nil
end

return frames
