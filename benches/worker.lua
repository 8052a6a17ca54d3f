-- Runs workloads on demand for the criterion benchmark.
--
--   worker.lua                   lists "SUITE CONTENDER WORKLOAD", one on each line
--   worker.lua SUITE CONTENDER WORKLOAD   reads counts, and answers each with the seconds that so
--                                         many runs took
local suites = require("benches.suites")

local function list()
  for _, suite in ipairs(suites.names) do
    for _, contender in ipairs(suites.load(suite)) do
      local workloads, why_not = contender[2]()
      if not workloads then
        io.stderr:write("skipped ", contender[1], ": ", why_not, "\n")
      end
      for _, workload in ipairs(workloads or {}) do
        print(suite .. " " .. contender[1] .. " " .. workload[1])
      end
    end
  end
end

local function named(entries, name)
  for _, entry in ipairs(entries) do
    if entry[1] == name then
      return entry[2]
    end
  end
  error("there is no " .. name)
end

local function serve(suite, contender, workload)
  local run = named(named(suites.load(suite), contender)(), workload)
  run()
  for count in io.lines() do
    local started = os.clock()
    for _ = 1, tonumber(count) do
      run()
    end
    print(os.clock() - started)
    io.stdout:flush()
  end
end

if arg[1] then
  serve(arg[1], arg[2], arg[3])
else
  list()
end
