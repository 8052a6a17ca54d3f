-- Runs one random program on two implementations in step, and raises at the first difference.
local Machine = require("lua_tests.fuzz.machine")

local function choose(machine, operations, total_weight)
  local ticket = machine:random(total_weight)
  for _, operation in ipairs(operations) do
    ticket = ticket - operation[1]
    if ticket <= 0 then
      return operation[2]
    end
  end
end

local function note_outcome(machine, succeeded, ...)
  if succeeded then
    machine:note(...)
  else
    machine:note_error(...)
  end
  return succeeded
end

-- Returns the trace of one operation, and whether it succeeded.
local function step(machine, operation)
  machine.trace, machine.depth, machine.in_coroutine = {}, 0, machine:one_in(4)
  local succeeded
  if machine.in_coroutine then
    local thread = coroutine.create(operation)
    succeeded = note_outcome(machine, coroutine.resume(thread, machine))
    while coroutine.status(thread) == "suspended" do
      succeeded = note_outcome(machine, coroutine.resume(thread, machine:value()))
    end
  else
    succeeded = note_outcome(machine, pcall(operation, machine))
  end
  -- Two programs that drew different numbers would go on to differ far from the cause.
  return table.concat(machine.trace, " | ") .. " | " .. machine.state, succeeded
end

-- Returns how many of the operations succeeded.
return function(operations, expected_api, actual_api, seed, length)
  local total_weight, successes = 0, 0
  for _, operation in ipairs(operations) do
    total_weight = total_weight + operation[1]
  end
  local expected, actual = Machine.new(expected_api, seed), Machine.new(actual_api, seed)
  for position = 1, length do
    local operation = choose(expected, operations, total_weight)
    local wanted, succeeded = step(expected, operation)
    local got = step(actual, choose(actual, operations, total_weight))
    if got ~= wanted then
      local info = debug.getinfo(operation, "S")
      local where = ("seed %d, operation %d (%s:%d)"):format(seed, position, info.short_src, info.linedefined)
      error(("the traces differ at %s\nexpected: %s\n  actual: %s"):format(where, wanted, got), 0)
    end
    successes = successes + (succeeded and 1 or 0)
  end
  for _, machine in ipairs({ expected, actual }) do
    for _, class in ipairs(machine.api.ClassRegistry and machine.classes or {}) do
      machine.api.ClassRegistry[class] = nil
    end
  end
  return successes
end
