-- Does fastclass lose to class.lua on any kind of program?
--
--   lua benches/sweep/run.lua [PATTERN]     prints "WORKLOAD fastclass RATIO" lines, the worst last
--
-- Each side of each workload has a process to itself, as LuaJIT's traces are per process. The two start together on
-- one core, so that they meet the same noise, and their CPU times are compared. Which traces a process gets is luck,
-- so a figure is the median of several such pairs, and of more if it looks like a loss.
local workloads = require("benches.sweep.workloads")

local PAIRS, PAIRS_IF_LOSING = 3, 11
local WARM_SECONDS, TIMED_SECONDS = 0.03, 0.05

local function seconds_per_run(run, seconds)
  local started, runs = os.clock(), 0
  repeat
    run()
    runs = runs + 1
  until os.clock() - started > seconds
  return (os.clock() - started) / runs
end

if arg[1] == "--side" then
  if rawget(_G, "jit") then
    rawget(_G, "jit").off(seconds_per_run)
  end
  local subject = arg[2] == "fastclass" and require("fastclass")
    or require("lua_tests.support.originals").class()
  local run = workloads.prepare[arg[3]](subject.Class)
  local checksum = run()
  seconds_per_run(run, WARM_SECONDS)
  return print(seconds_per_run(run, TIMED_SECONDS), checksum)
end

local function output_of(child)
  local output = child:read("*a")
  child:close()
  return output
end

local core = output_of(assert(io.popen("taskset -cp $$"))):match("(%d+)%s*$")

local function ratio_of_pair(name)
  local children, seconds, checksums = {}, {}, {}
  for position, side in ipairs({ "class.lua", "fastclass" }) do
    children[position] =
      io.popen(("taskset -c %s '%s' '%s' --side %s %s"):format(core, arg[-1], arg[0], side, name))
  end
  for position, child in ipairs(children) do
    seconds[position], checksums[position] = output_of(child):match("^(%S+)\t(%S+)")
  end
  assert(checksums[1] and checksums[1] == checksums[2], name .. ": the checksums differ")
  return seconds[1] / seconds[2]
end

local function measure(name)
  local ratios = {}
  local median
  repeat
    ratios[#ratios + 1] = ratio_of_pair(name)
    table.sort(ratios)
    median = ratios[math.ceil(#ratios / 2)]
  until #ratios == PAIRS and median >= 0.95 or #ratios == PAIRS_IF_LOSING
  return median
end

local rows = {}
for _, name in ipairs(workloads.names) do
  rows[#rows + 1] = name:find(arg[1] or "") and { name = name, ratio = measure(name) } or nil
end
table.sort(rows, function(first, second)
  return first.ratio > second.ratio
end)
for _, row in ipairs(rows) do
  print(("%s fastclass %.4f"):format(row.name, row.ratio))
end
