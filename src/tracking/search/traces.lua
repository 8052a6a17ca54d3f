-- Lists the objects that LuaJIT's compiled code holds.
--
-- A trace keeps each closure and table that it took as a constant, and so all that those capture, until
-- `jit.flush()`. Constants are found as the operands of a trace's instructions and snapshots. Asking for every index
-- in turn is not safe, since some constants take two.
local collector = require("tracking.collector")
local host = require("support.host")
local references = require("tracking.search.references")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local IS_OBJECT = references.IS_OBJECT

---Trace numbers have gaps. After this many unused numbers in a row, we stop looking.
local LONGEST_GAP = 1000
---A snapshot stores each reference with this added. Without it, references to constants are negative.
local BIAS = 0x8000

local traces = {}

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
    -- Its values come after two counts, and before an end marker.
    local snapshot = util.tracesnap(trace, number)
    for position = 2, #snapshot - 1 do
      visit_reference(snapshot[position] % 0x10000 - BIAS)
    end
  end
end

---@param util table
---@return any[]
local function list_constants(util)
  local constants, trace, last_found = {}, 0, 0
  local function add(constant)
    -- A 64-bit number comes as FFI data that was made just now.
    constants[#constants + 1] = IS_OBJECT[type(constant)] and type(constant) ~= "cdata" and constant or nil
  end
  while trace < last_found + LONGEST_GAP do
    trace = trace + 1
    local info = util.traceinfo(trace)
    if info then
      last_found = trace
      visit_trace(util, trace, info, add)
    end
  end
  return constants
end

---On LuaJIT this makes a full collection, which may run finalizers.
---@return any[] constants
function traces.constants()
  local util = host.is_luajit and runtime.jit_util()
  if not util then
    return {}
  end
  return collector.with_gc_stopped(function()
    -- `jit.util` also lists a trace that is garbage, until the sweep gets to it. The collector would free that trace's
    -- constants even while we held them, which crashes. After a full collection, no such trace is left.
    collector.collect()
    return list_constants(util)
  end)
end

return traces
