-- The state of one random program, and its random choices. Two machines with the same seed make the
-- same choices, so any difference between their traces is one between their implementations.
local Machine = {}
Machine.__index = Machine

local POOL_SIZE, MAX_DEPTH = 12, 4
local CAN_YIELD_IN_METAMETHODS = _VERSION ~= "Lua 5.1" or rawget(_G, "jit") ~= nil
local NAMES = { "a", "b", "c", "d", "e", "f", "g", "__index" }

function Machine.new(api, seed)
  local machine = setmetatable({
    api = api,
    state = seed * 7919 % 2147483646 + 1,
    labels = setmetatable({}, { __mode = "k" }),
    made = 0,
    depth = 0,
    trace = {},
    classes = {},
    objects = {},
  }, Machine)
  local long = ("long"):rep(12)
  machine.odd_keys =
    { 1, 2, 2.0, 0.5, -1, 2 ^ 53, true, false, "", long, io.stdout, machine:label({}), machine:callback() }
  return machine
end

-- From 1 to `limit`. The products stay below 2^53, so every Lua draws the same numbers.
function Machine:random(limit)
  self.state = self.state * 48271 % 2147483647
  return self.state % limit + 1
end

function Machine:one_in(odds)
  return self:random(odds) == 1
end

function Machine:pick(list)
  return list[self:random(math.max(#list, 1))]
end

function Machine:label(value)
  self.made = self.made + 1
  self.labels[value] = self.made
  return value
end

-- Adds to a pool, and returns what that pushed out.
function Machine:keep(pool, value)
  local position = #pool < POOL_SIZE and #pool + 1 or self:random(POOL_SIZE)
  local evicted = pool[position]
  pool[position] = self.labels[value] and value or self:label(value)
  return evicted
end

function Machine:name()
  return self:pick(NAMES)
end

function Machine:key()
  return self:one_in(6) and self:pick(self.odd_keys) or self:name()
end

function Machine:value()
  local kind = self:random(12)
  if kind <= 3 then
    -- Nothing else holds these, so a missing write barrier frees them.
    return { stamp = "table " .. self:random(1e6) }
  elseif kind <= 5 then
    return ("s"):rep(self:random(50)) .. self:random(1e6)
  elseif kind <= 7 then
    return self:random(4) + (kind == 7 and 0.5 or 0)
  elseif kind == 8 then
    return self:pick(self.odd_keys)
  elseif kind == 9 then
    return self:pick(self.objects)
  elseif kind == 10 then
    return self:pick({ false, 0 / 0, 1 / 0, math.sin })
  end
end

function Machine:show(value)
  local kind = type(value)
  if kind == "table" or kind == "function" then
    local stamp = kind == "table" and rawget(value, "stamp")
    return kind .. " " .. tostring(stamp or self.labels[value])
  end
  return value ~= value and "NaN" or kind == "userdata" and kind or kind .. " " .. tostring(value)
end

function Machine:note(...)
  local trace = self.trace
  trace[#trace + 1] = select("#", ...)
  for position = 1, select("#", ...) do
    trace[#trace + 1] = self:show((select(position, ...)))
  end
end

-- The wording of the VM's own errors may differ.
function Machine:note_error(problem)
  if type(problem) == "string" then
    problem = problem:match("Cannot change.*")
      or problem:match("Class does not.*")
      or problem:match("class%(%) %-.*")
      or "an error"
  end
  self:note("failed", problem)
end

-- What any user function may do: fail, yield, collect garbage, grow the stack or write to an object.
function Machine:misbehave(may_yield)
  local choice = self:random(24)
  if choice == 1 then
    error({ stamp = "raised" })
  elseif choice == 2 and self.in_coroutine and (may_yield or CAN_YIELD_IN_METAMETHODS) then
    self:note(coroutine.yield())
  elseif choice == 3 then
    collectgarbage("step", 0)
  elseif choice == 4 then
    local function descend(levels)
      return levels > 0 and descend(levels - 1) + 1 or 0
    end
    descend(self:random(100))
  elseif choice <= 7 and self.depth < MAX_DEPTH and self.objects[1] then
    self.depth = self.depth + 1
    self:pick(self.objects)[self:key()] = self:value()
  end
end

-- A function for use as a setter or a metamethod.
function Machine:callback()
  return self:label(function(...)
    self:note(...)
    self:misbehave(false)
    return self:one_in(2) and self:random(3) or nil
  end)
end

return Machine
