-- The memory that classes and instances keep. Each workload returns, after its checksum, what it made.
local bytes_kept = require("lua_tests.support.helpers").bytes_kept
local suites = require("benches.suites")

local function nothing() end

local function fill(self, count)
  for field = 1, count do
    self["field" .. field] = field
  end
  self.prop = 1
end

local function made_by(count, make)
  return function()
    local kept = {}
    for position = 1, count do
      kept[position] = make(position)
    end
    return #kept, kept
  end
end

local contenders = suites.against_class_lua(function(implementation)
  local Class = implementation.Class
  local function used_class(position)
    local class = Class(fill, nil, position % 2 == 0 and { prop = nothing } or nil)
    for _ = 1, 40 do
      class(position % 8)
    end
    return class
  end
  local function instances(props)
    local class = Class(fill, nil, props)
    return made_by(5000, function()
      return class(5)
    end)
  end
  local Shrunk
  local function small_after_large(position)
    if position == 1 then
      Shrunk = Class(fill)
      for _ = 1, 5000 do
        Shrunk(15)
      end
    end
    return Shrunk(0)
  end
  return {
    { "classes", made_by(500, used_class) },
    { "plain_instances", instances(nil) },
    { "props_instances", instances({ prop = nothing }) },
    { "20k_small_after_large", made_by(20000, small_after_large) },
  }
end)

function contenders.cost(run)
  return (bytes_kept(function()
    return select(2, run())
  end))
end

return contenders
