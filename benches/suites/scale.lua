-- The same number of operations, spread over few or many instances and classes.
local suites = require("benches.suites")

local OPERATIONS = 200000

local function nothing() end

local function construct(self, id)
  self.id, self.a, self.b, self.prop = id, id, id, id
end

local function workload(Class, class_count, instance_count)
  local classes, objects, at = {}, {}, 0
  local function populate()
    for position = 1, class_count do
      classes[position] = Class(construct, nil, { prop = nothing })
      classes[position].Method = nothing
    end
    -- Twelve instances take a class past its learning, which is paid once.
    for made = 0, math.max(instance_count, class_count * 12) - 1 do
      objects[made % instance_count + 1] = classes[made % class_count + 1](1)
    end
  end
  return function()
    if not objects[1] then
      populate()
    end
    local sum = 0
    for step = 1, OPERATIONS do
      at = at % instance_count + 1
      local object = objects[at]
      if object.Method and not object.absent and object:is_a(getmetatable(object)) then
        sum = sum + object.prop
      end
      if step % 8 == 0 then
        objects[at] = classes[step % class_count + 1](1)
      end
    end
    return sum
  end
end

return suites.against_class_lua(function(implementation)
  local Class = implementation.Class
  return {
    { "1k_instances", workload(Class, 100, 1000) },
    { "1m_instances", workload(Class, 100, 1000000) },
    { "100_classes", workload(Class, 100, 20000) },
    { "20k_classes", workload(Class, 20000, 20000) },
  }
end)
