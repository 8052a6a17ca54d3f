-- Of how many different classes can one loop make temporaries, before LuaJIT stops compiling it and allocates them?
--
--   luajit benches/trace_limit/run.lua      prints "WORKLOAD CONTENDER CLASSES" lines
local evaluate = require("benches.suites").run
local jit = require("jit")

local MOST_TRIED, TURNS = 60, 300

-- `text` for each of 1 to `count`, with the number in place of each @.
local function repeated(count, text)
  local pieces = {}
  for number = 1, count do
    pieces[number] = text:gsub("@", number)
  end
  return table.concat(pieces, " ")
end

local function allocates(Class, count, fields_of)
  jit.flush()
  local classes = {}
  for number = 1, count do
    local stores = repeated(fields_of(number) - 1, "self.f" .. number .. "_@ = x")
    classes[number] = Class(evaluate("return function(self, x) self.x = x " .. stores .. " end"))
  end
  local loop = "%s return function() local sum = 0 for i = 1, %d do sum = sum %s end return sum end"
  local run = evaluate(
    loop:format(repeated(count, "local C@ = (...)[@]"), TURNS, repeated(count, "+ C@(i).x")),
    classes
  )
  run()
  collectgarbage("stop")
  local before = collectgarbage("count")
  run()
  local bytes = (collectgarbage("count") - before) * 1024
  collectgarbage("restart")
  -- One table for each turn would take more than this.
  return bytes > TURNS * 160
end

local WORKLOADS = {
  {
    "3_to_9_fields",
    function(number)
      return 3 + number % 7
    end,
  },
  {
    "16_fields",
    function()
      return 16
    end,
  },
}

local CONTENDERS = {
  { "class.lua", require("lua_tests.support.originals").class().Class },
  { "fastclass", require("fastclass").Class },
}

for _, workload in ipairs(WORKLOADS) do
  for _, contender in ipairs(CONTENDERS) do
    local most = 1
    while most < MOST_TRIED and not allocates(contender[2], most + 1, workload[2]) do
      most = most + 1
    end
    print(("%s %s %d"):format(workload[1], contender[1], most))
  end
end
