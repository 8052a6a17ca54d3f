-- Does fastclass lose to class.lua on any kind of program?
--
--   lua benches/sweep/run.lua [WORKLOAD]...      HEAP=1 turns the heap on, for fastclass's side
local workloads = require("benches.sweep.workloads")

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
  if arg[2] == "fastclass" and os.getenv("HEAP") == "1" then
    assert(require("fastclass.heap").enable())
  end
  local subject = arg[2] == "fastclass" and require("fastclass")
    or require("lua_tests.support.originals").class()
  local run = workloads.prepare[arg[3]](subject.Class)
  local checksum = run()
  seconds_per_run(run, WARM_SECONDS)
  return print(seconds_per_run(run, TIMED_SECONDS), checksum)
end

require("benches.processes").race("class.lua", arg[1] and arg or workloads.names)
