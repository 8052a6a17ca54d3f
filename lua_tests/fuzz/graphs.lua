-- Builds random graphs of tables, weak tables, closures and coroutines, and compares `leaks` with the collector.
local Class = require("fastclass").Class
local tracking = require("fastclass.tracking")

-- Compiled code would hold some of the closures.
if jit then
  jit.off()
end

local Marked = Class(function(self, id)
  self.id = id
end)
local METATABLES = { { __mode = "k" }, { __mode = "k" }, { __mode = "v" }, { __mode = "kv" } }

local function new_closure()
  local held
  return function(value)
    held = value or held
  end
end

local function new_coroutine()
  local thread = coroutine.create(function()
    local held = {}
    while true do
      held[#held + 1] = coroutine.yield()
    end
  end)
  coroutine.resume(thread)
  return thread
end

local function build(size, marked)
  local objects = { {} }
  for position = 2, size do
    local kind = math.random(10)
    objects[position] = kind <= 4 and Marked(position)
      or kind <= 6 and setmetatable({}, METATABLES[math.random(#METATABLES)])
      or kind == 7 and new_closure()
      or kind == 8 and new_coroutine()
      or {}
    marked[position] = kind <= 4 and objects[position] or nil
  end
  for link = 1, size * math.random(12, 30) / 10 do
    local holder = objects[link <= 5 and 1 or math.random(size)]
    local key, value = objects[math.random(size)], objects[math.random(size)]
    if type(holder) == "function" then
      holder(value)
    elseif type(holder) == "thread" then
      coroutine.resume(holder, value)
    else
      local way = math.random(5)
      holder[way == 1 and "field" .. link or way == 2 and link or key] = way == 3 and { key, value } or value
    end
  end
  rawset(_G, "World", objects[1])
end

return function(first_seed, graphs)
  local survivors_in_all, garbage_in_all = 0, 0
  for seed = first_seed, first_seed + graphs - 1 do
    math.randomseed(seed)
    local marked, is_asked, reported, made = setmetatable({}, { __mode = "v" }), {}, 0, 0
    collectgarbage("stop")
    coroutine.wrap(build)(seed % 10 == 0 and 3000 or 60, marked)
    for _ in pairs(marked) do
      made = made + 1
    end
    local function is_marked(instance)
      if getmetatable(instance) == Marked then
        is_asked[instance.id] = true
        return true
      end
    end
    for _, row in ipairs(tracking.leaks(is_marked, { pause = seed % 2 == 0 and os.clock or nil })) do
      reported = reported + row.count
    end

    -- On Lua 5.1 each collection removes one more layer of weak keys.
    for _ = 1, 20 do
      collectgarbage()
    end
    local survivors = 0
    for id in pairs(marked) do
      assert(is_asked[id], ("seed %d: object %d survives, and was not found"):format(seed, id))
      survivors = survivors + 1
    end
    assert(
      reported == survivors,
      ("seed %d: %d are reported, and %d survive"):format(seed, reported, survivors)
    )
    survivors_in_all, garbage_in_all = survivors_in_all + survivors, garbage_in_all + made - survivors
  end
  assert(survivors_in_all > graphs and garbage_in_all > graphs, "the graphs were too simple")
  print("agreed")
end
