-- Spawning from a template, against doing it with a recursive deep copy in Lua.
local suites = require("benches.suites")

local WORKLOADS = [[
  local spawn = ...
  local Door = {
    Properties = {
      model = "objects/door.cgf", mass = 40, locked = false, range = 2.5,
      Rotation = { speed = 200, acceleration = 500, axis = { x = 0, y = 0, z = 1 } },
      Sounds = { open = "door_open", close = "door_close", volume = 0.8 },
      Physics = { rigid = true, density = -1, Buoyancy = { damping = 0, resistance = 1000 } },
    },
    PropertiesInstance = { group = 0, behaviour = "idle" },
  }
  local Marker = { Properties = { radius = 1, enabled = true, label = "" }, PropertiesInstance = { group = 0 } }
  for _, script in ipairs({ Door, Marker }) do
    function script:OnSpawn() self.state, self.timer = "closed", 0 end
    function script:OnInit() self.ready = true end
  end

  local function spawning(script, overrides)
    return function()
      local kept, sum = {}, 0
      for id = 1, 4000 do
        local instance = spawn(script, overrides and { id = id, Properties = overrides } or { id = id })
        kept[id % 256 + 1], sum = instance, sum + instance.id + instance.PropertiesInstance.group
      end
      return sum
    end
  end
  return {
    { "spawn_nested", spawning(Door) },
    { "spawn_flat", spawning(Marker) },
    { "spawn_overridden", spawning(Door, { locked = true, Rotation = { speed = 90 } }) },
  }]]

local function workloads(spawn)
  return suites.run(WORKLOADS, spawn)
end

-- Like ours, it keeps cycles, shared tables and metatables.
local function deep_copy(value, copies)
  if type(value) ~= "table" then
    return value
  elseif copies[value] then
    return copies[value]
  end
  local copy = {}
  copies[value] = copy
  for key, item in pairs(value) do
    copy[deep_copy(key, copies)] = deep_copy(item, copies)
  end
  return setmetatable(copy, getmetatable(value))
end

local function lay_over(target, overrides)
  for key, value in pairs(overrides) do
    if type(value) == "table" then
      lay_over(target[key], value)
    else
      target[key] = value
    end
  end
end

local function spawn_in_lua(script, options)
  local instance = setmetatable({
    id = options.id,
    Properties = deep_copy(script.Properties, {}),
    PropertiesInstance = deep_copy(script.PropertiesInstance, {}),
  }, { __index = script })
  if options.Properties then
    lay_over(instance.Properties, options.Properties)
  end
  instance:OnSpawn()
  instance:OnInit()
  return instance
end

return {
  {
    "recursive",
    function()
      return workloads(spawn_in_lua)
    end,
  },
  suites.library("fastclass", "fastclass.template", function(template)
    return workloads(template.spawn)
  end),
}
