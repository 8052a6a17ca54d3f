-- The methods of worlds for systems and queries.
local check = require("ecs.check_world")
local filters = require("ecs.filters")
local host = require("support.host")
local Query = require("ecs.query")

local getmetatable, ipairs, next, setmetatable = host.getmetatable, host.ipairs, host.next, host.setmetatable
local table, type = host.table, host.type

local UPDATE = "update"

---@class fastclass.System
---@field run fun(argument: any)|false false once it has been removed
---@field action function|false likewise
---@field is_active boolean
---@field selection? fastclass.Selection unless it has none of its own
---@field phase string

---A running loop sees no system that is added, and no list gets shorter: it is replaced.
---@class fastclass.Phase: fastclass.System[]
---@field removed integer

---@class fastclass.World
local World = {}

---@param filter table
---@return fastclass.Query
function World:Query(filter)
  check(self, "Query", filters.why_not_a_filter(filter, true))
  return setmetatable(
    { _selection = filters.select(self, filter), _world = self, _callbacks = {}, _less = false },
    Query
  )
end

---@param query fastclass.Query
function World:RemoveQuery(query)
  local is_ours = getmetatable(query) == Query and (query._world == self or not query._world)
  check(self, "RemoveQuery", not is_ours and "pass what this world's Query returned")
  if query._world then
    query._world = false
    filters.forget(self, query._selection)
  end
end

---@param selector? table a filter or a query
---@param action function
---@param phase? string
---@return table handle
function World:AddSystem(selector, action, phase)
  phase = phase or UPDATE
  local query = getmetatable(selector) == Query and selector or nil
  check(
    self,
    "AddSystem",
    query and query._world ~= self and "this query has been removed, or is of another world"
  )
  check(self, "AddSystem", selector ~= nil and not query and filters.why_not_a_filter(selector, false))
  check(
    self,
    "AddSystem",
    type(action) ~= "function" and "pass a function(dt, components...) after the types"
  )
  check(self, "AddSystem", type(phase) ~= "string" and 'name the phase with a string, such as "draw"')

  local handle, system = {}, { run = action, action = action, is_active = true, phase = phase }
  if query then
    function system.run(argument)
      query._selection.roster.call_each(system, argument, query._less and query:Each() or nil)
    end
  elseif selector then
    system.selection = filters.select(self, selector, action)
    system.run = system.selection.roster.run
  end
  self._phases[phase] = self._phases[phase] or { removed = 0 }
  table.insert(self._phases[phase], system)
  self._systems[handle] = system
  return handle
end

---@param world any
---@param handle any
---@return fastclass.System?
local function system_of(world, handle)
  return type(world) == "table" and world._systems and world._systems[handle] or nil
end

local NOT_A_SYSTEM = "pass what this world's AddSystem returned"

---@param handle table
function World:RemoveSystem(handle)
  local system = system_of(self, handle)
  check(self, "RemoveSystem", not system and NOT_A_SYSTEM)
  if not (system and system.run) then
    return
  elseif system.selection then
    filters.forget(self, system.selection)
  end
  system.run, system.action, system.is_active, system.selection = false, false, false, nil

  local phase = self._phases[system.phase]
  phase.removed = phase.removed + 1
  if phase.removed * 2 > #phase then
    local rest = { removed = 0 }
    for _, other in ipairs(phase) do
      rest[#rest + 1] = other.run and other or nil
    end
    self._phases[system.phase] = rest[1] and rest or nil
  end
end

for method, is_active in next, { PauseSystem = false, ResumeSystem = true } do
  World[method] = function(self, handle)
    local system = system_of(self, handle)
    check(self, method, not system and NOT_A_SYSTEM)
    ---@cast system fastclass.System
    system.is_active = is_active and system.run ~= false
  end
end

---@param phase string
---@param argument? any
function World:Run(phase, argument)
  local systems = self._phases and self._phases[phase]
  if not systems then
    check(self, "Run", type(phase) ~= "string" and 'name a phase that AddSystem was given, such as "draw"')
    return
  end
  for position = 1, #systems do
    local system = systems[position]
    if system.is_active then
      system.run(argument)
    end
  end
end

---@param dt any
function World:Update(dt)
  if type(self) ~= "table" or not self._updaters then
    check(self, "Update")
  end
  self._updaters:run(dt)
  World.Run(self, UPDATE, dt)
end

return World
