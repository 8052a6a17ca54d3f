-- How many times faster than a suite's baseline is each of its other contenders?
--
--   lua benches/ratios.lua SUITE       prints "WORKLOAD CONTENDER RATIO" lines
--
-- The two sides take turns, so that drift hits both. A figure is the median ratio of those pairs,
-- over several processes, since addresses and hash seeds differ between processes.
local suites = require("benches.suites")

local PROCESSES, PAIRS = tonumber(os.getenv("PROCESSES")) or 5, 7

local function median(values)
  table.sort(values)
  return values[math.ceil(#values / 2)]
end

local function seconds_per_run(run)
  local started, runs = os.clock(), 0
  repeat
    run()
    runs = runs + 1
  until os.clock() - started > 0.008
  return (os.clock() - started) / runs
end

local function ratio(cost, baseline, contender)
  local ratios = {}
  for pair = 1, PAIRS do
    local first = cost(pair % 2 == 0 and baseline or contender)
    local second = cost(pair % 2 == 0 and contender or baseline)
    ratios[pair] = pair % 2 == 0 and first / second or second / first
  end
  return median(ratios)
end

local function measure(contenders, position)
  local workloads, why_not = contenders[position][2]()
  local baselines, cost = {}, contenders.cost or seconds_per_run
  for _, workload in ipairs(assert(contenders[1][2]())) do
    baselines[workload[1]] = workload[2]
  end
  for _, workload in ipairs(workloads or {}) do
    local name, run = workload[1], workload[2]
    assert(baselines[name]() == run(), name .. ": the checksums differ")
    print(("%s %s %f"):format(name, contenders[position][1], ratio(cost, baselines[name], run)))
  end
  print(workloads and "done" or "skipped: " .. why_not)
end

local contenders = suites.load(assert(arg[1], "name a suite: " .. table.concat(suites.names, ", ")))
if arg[2] then
  return measure(contenders, tonumber(arg[2]))
end

for position = 2, #contenders do
  local order, samples = {}, {}
  for _ = 1, PROCESSES do
    local child = assert(io.popen(("'%s' '%s' %s %d"):format(arg[-1], arg[0], arg[1], position)))
    local output = child:read("*a")
    child:close()
    if output:find("^skipped") then
      io.stderr:write(contenders[position][1], " ", output)
      break
    end
    assert(output:find("done\n$"), "a measuring process failed")
    for key, figure in output:gmatch("(%S+ %S+) (%S+)\n") do
      order[#order + 1] = not samples[key] and key or nil
      samples[key] = samples[key] or {}
      table.insert(samples[key], tonumber(figure))
    end
  end
  for _, key in ipairs(order) do
    print(("%s %.4f"):format(key, median(samples[key])))
  end
end
