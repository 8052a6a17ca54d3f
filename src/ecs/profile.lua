-- The time and garbage of each system, between `StartProfile` and `StopProfile`.
local host = require("support.host")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---@class fastclass.SystemCost
---@field system? fastclass.System nil for the components' own `Update`
---@field phase string
---@field source string
---@field runs integer
---@field milliseconds number
---@field kilobytes number

---@class fastclass.Profile
---@field rows fastclass.SystemCost[]
---@field row_of table<fastclass.System, fastclass.SystemCost>
---@field running fastclass.SystemCost|false
---@field since number the time at the last change of `running`
---@field size number the KB in use then

local profile = {}

---@param action any
---@return string source its file and line
function profile.source_of(action)
  local info = type(action) == "function" and debug.getinfo and debug.getinfo(action, "S")
  return info and ("%s:%d"):format(info.source:match("^@(.*)") or info.short_src, info.linedefined)
    or "unknown"
end

---@return fastclass.Profile
function profile.new()
  -- Memory that the collector frees during a system hides what that system allocates. A full collection now puts off
  -- the next one for as long as possible.
  if runtime.is_collector_running() then
    collectgarbage()
  end
  return { rows = {}, row_of = {}, running = false, since = host.clock(), size = 0 }
end

---Adds the time and memory used since the last switch to the system that was running, and starts to measure `row`.
---So a system that runs another phase is not charged for that phase's systems.
---@param current fastclass.Profile
---@param row fastclass.SystemCost|false
---@return fastclass.SystemCost|false before
function profile.switch(current, row)
  local before, now, size = current.running, host.clock(), collectgarbage("count") or 0
  if before then
    before.milliseconds = before.milliseconds + (now - current.since) * 1000
    before.kilobytes = before.kilobytes + (size > current.size and size - current.size or 0)
  end
  current.running, current.since, current.size = row, now, size
  return before
end

---@param current fastclass.Profile
---@param system fastclass.System
---@return fastclass.SystemCost|false before to switch back to
function profile.enter(current, system)
  local before, row = profile.switch(current, false), current.row_of[system]
  if not row then
    local is_own = system ~= system._world._update_system
    local source = is_own and profile.source_of(system._action) or "the components' Update"
    row = {
      system = is_own and system or nil,
      phase = system._phase,
      source = source,
      runs = 0,
      milliseconds = 0,
      kilobytes = 0,
    }
    current.row_of[system], current.rows[#current.rows + 1] = row, row
  end
  row.runs = row.runs + 1
  profile.switch(current, row)
  return before
end

local ROWS = {}

---@param rows fastclass.SystemCost[]
---@return string
function ROWS.__tostring(rows)
  local lines = { ("%10s %10s %8s  %-12s %s"):format("ms", "KB", "runs", "phase", "source") }
  for position, row in ipairs(rows) do
    local numbers = ("%10.2f %10.0f %8d  "):format(row.milliseconds, row.kilobytes, row.runs)
    lines[position + 1] = (numbers .. row.phase .. (" "):rep(12 - #row.phase) .. " " .. row.source):gsub(
      "%c",
      " "
    )
  end
  return table.concat(lines, "\n")
end

---@param current fastclass.Profile
---@return fastclass.SystemCost[] rows the slowest first
function profile.finish(current)
  current.running = false
  table.sort(current.rows, function(first, second)
    return first.milliseconds > second.milliseconds
  end)
  return setmetatable(current.rows, ROWS)
end

return profile
