-- Lists the objects that LuaJIT's compiled code holds.
--
-- A trace keeps each closure and table that it took as a constant, and so all that those capture, until
-- `jit.flush()`. Constants are found as the operands of a trace's instructions and snapshots. Asking for every index
-- in turn is not safe, since some constants take two.
local host = require("support.host")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local pcall, type = host.pcall, host.type

---Trace numbers have gaps. After one this long, there are taken to be no more.
local LONGEST_GAP = 1000
---What a snapshot adds to a reference.
local BIAS = 0x8000

local traces = {}

---@return table? util the module `jit.util`
local function open_util()
  local loaded, preload = host.package.loaded or {}, host.package.preload or {}
  local util = loaded["jit.util"] or type(preload["jit.util"]) == "function" and preload["jit.util"]()
  return type(util) == "table" and util.tracek and util or nil
end

---@param util table
---@param trace integer
---@param info table
---@param visit fun(constant: any)
local function visit_trace(util, trace, info, visit)
  local function visit_reference(reference)
    if reference < 0 then
      local succeeded, constant = pcall(util.tracek, trace, reference)
      visit(succeeded and constant)
    end
  end
  for instruction = 1, info.nins do
    -- The mode has two bits for each operand, which are 0 for a reference.
    local mode, _, first, second = util.traceir(trace, instruction)
    visit_reference(mode % 4 == 0 and first or 0)
    visit_reference(mode % 16 < 4 and second or 0)
  end
  for number = 0, info.nexit - 1 do
    -- Its slots come after two counts, and before an end marker.
    local snapshot = util.tracesnap(trace, number)
    for position = 2, #snapshot - 1 do
      visit_reference(snapshot[position] % 0x10000 - BIAS)
    end
  end
end

---@param visit fun(constant: any)
function traces.visit_constants(visit)
  local util, trace, last_found = runtime.is_luajit and open_util(), 0, 0
  while util and trace < last_found + LONGEST_GAP do
    trace = trace + 1
    local info = util.traceinfo(trace)
    if info then
      last_found = trace
      visit_trace(util, trace, info, visit)
    end
  end
end

return traces
