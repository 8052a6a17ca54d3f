-- Systems, and the methods of worlds that add and run them.
local arguments = require("ecs.arguments")
local compile = require("support.compile")
local filters = require("ecs.filters")
local frames = require("ecs.frames")
local host = require("support.host")
local loops = require("ecs.loops")
local ordered_list = require("ecs.ordered_list")
local profile = require("ecs.profile")
local queries = require("ecs.query")
local runtime = require("support.runtime")
local sorting = require("ecs.sorting")

-- Compiled code keeps alive the actions that it has called, and with them perhaps a world that was dropped. Only each
-- system's own loop is compiled, and that goes when the system does.
runtime.jit_off(true, true)

local check, visit = arguments.check_world, loops.visit

local UPDATE = "update"
---Each takes two of a generated loop's 250 registers.
local MAX_ARGUMENTS = 100
local TOO_MANY_ARGUMENTS = "pass at most " .. MAX_ARGUMENTS .. " arguments; put the others in a table"
---Reading the stack is slow. So once it shows that a phase runs inside a frame, we assume the same for this many more
---runs of that phase in that frame.
local RUNS_ON_TRUST = 1000

---@class fastclass.System
---@field _world fastclass.World
---@field _phase string
---@field _action function|false false once it has been removed
---@field _is_active boolean
---@field _shortcut function|false the action, if running the system is just a call of that
---@field _query fastclass.Query|false
---@field _owns_query boolean
---@field _loops table<integer, fastclass.Loop> by the number of arguments
---@field _cursor fastclass.Cursor
---@field _runs integer

---A run sees no system that is added during it. So the list never gets shorter, and is replaced instead.
---@class fastclass.Phase: fastclass.System[]
---@field removed integer
---@field frame integer|false the last frame that it was found to run inside
---@field runs_on_trust integer

local SYSTEM = { __name = "System", fastclass_has_identity = true }

---@param system fastclass.System
---@return string
function SYSTEM.__tostring(system)
  local state = not system._action and ", removed" or not system._is_active and ", paused" or ""
  return ("System (phase: %q%s)"):format(system._phase, state)
end

---@return fastclass.Phase
local function new_phase()
  return { removed = 0, frame = false, runs_on_trust = 0 }
end

---@param system fastclass.System
local function update_shortcut(system)
  system._shortcut = system._is_active and not (system._query or system._world._profile) and system._action
end

---@param world table
---@param phase string
---@param action function
---@return fastclass.System
local function new_system(world, phase, action)
  return setmetatable({
    _world = world,
    _phase = phase,
    _action = action,
    _is_active = true,
    _shortcut = false,
    _query = false,
    _owns_query = false,
    _loops = {},
    _cursor = {},
    _runs = 0,
  }, SYSTEM)
end

---Calls the system's action for the rows of a list.
---@param system fastclass.System
---@param list fastclass.MatchList
---@param loop fastclass.Loop
---@param ... any
local function walk(system, list, loop, ...)
  local query, action, cursor, this_run = system._query, system._action, system._cursor, system._runs + 1
  ---@cast action function
  system._runs = this_run
  if query and query._less then
    local order = queries.sort(query)
    for position = 1, #order.indexes do
      local row = sorting.row_of(list, order, order.indexes[position])
      if not (system._action and query._world) then
        break
      elseif row then
        loop(action, list, row, row, ...)
      end
    end
  else
    ordered_list.open(list, cursor)
    repeat
      local done, last, version = cursor.row, cursor.last, list.version
      if visit and query and select("#", ...) == 1 then
        done = visit(action, (...), list, list.keys, done + 1, last, unpack(list.stores))
      end
      if done < last and list.version == version then
        done = loop(action, list, done + 1, last, ...) or last
      end
      local goes_on = done < last
        and system._runs == this_run
        and system._action
        and (not query or query._world)
      if goes_on then
        cursor.row = done
        ordered_list.relocate(list, cursor)
      end
    until not goes_on
    ordered_list.close(list, cursor)
  end
  if system._runs ~= this_run then
    local form =
      "the system of the phase %q at %s ran again before it had finished: give the inner work a phase of its own"
    error(
      query and form:format(system._phase, profile.source_of(action))
        or "Update ran again before it had finished: call it from outside the world's hooks",
      0
    )
  end
end

---@param system fastclass.System one that is active
---@param ... any at least one
local function run_system(system, ...)
  local query, world = system._query, system._world
  local list, current = query and query._list, world._profile
  local outer = current and profile.enter(current, system)
  if list and list.rows > 0 then
    local count = select("#", ...)
    -- `Run` does not count the arguments of most events.
    if count > MAX_ARGUMENTS then
      error("Run: " .. TOO_MANY_ARGUMENTS, 0)
    end
    system._loops[count] = system._loops[count] or loops.compile(count, #list.stores)
    walk(system, list, system._loops[count], ...)
  elseif system == world._update_system then
    walk(system, world._updated --[[@as fastclass.MatchList]], loops.update_components, ...)
  elseif not query then
    system._action(...)
  end
  if current then
    profile.switch(current, outer)
  end
end

---@param world fastclass.World
---@param phase string
---@param ... any at least one
local function run_phase(world, phase, ...)
  local listed = world._phases[phase]
  for position = 1, listed and #listed or 0 do
    local system = listed[position]
    if system._shortcut then
      system._shortcut(...)
    elseif system._is_active then
      run_system(system, ...)
    end
  end
end

---@param world fastclass.World
---@param phase string
---@param dt any
local function update(world, phase, dt)
  if world._updated.rows > 0 then
    run_system(world._update_system, dt)
  end
  run_phase(world, phase, dt)
end

---@class fastclass.World
local World = {}

---@param dt any
function World:Update(dt)
  check(self, "Update")
  if not debug.getinfo then
    self._changing = false
  end
  frames.run(self, UPDATE, true, update, dt)
end

---Compiling is turned off for this file (see its top), which makes events slow on LuaJIT. So there each world that has
---events gets its own copy of this code. LuaJIT compiles that copy, and frees it with the world.
local RUN_EVENT = [[
local Run, run_system = ...
return function(self, phase, first, ...)
  local phases = self and self._phases
  local listed = phases and phases[phase]
  if not (listed and listed.frame == self._frame and listed.runs_on_trust > 0) then
    return Run(self, phase, first, ...)
  end
  listed.runs_on_trust = listed.runs_on_trust - 1
  if #listed == 1 and listed[1]._shortcut then
    listed[1]._shortcut(first, ...)
    return
  end
  for position = 1, #listed do
    local system = listed[position]
    if system._shortcut then system._shortcut(first, ...) elseif system._is_active then run_system(system, first, ...) end
  end
end]]

---@param world fastclass.World
local function give_own_run(world)
  if host.is_luajit and not rawget(world, "Run") then
    world._own_run = host.assert(compile(RUN_EVENT, "=fastclass.ecs.event"))(World.Run, run_system)
    rawset(world, "Run", world._own_run)
  end
end

---@param phase string
---@param first? any
---@param ... any
function World:Run(phase, first, ...)
  local phases = self and self._phases
  local listed = phases and (phases[phase] or self._empty_phases[phase])
  local runs_on_trust = listed and listed.frame == self._frame and listed.runs_on_trust or 0
  if runs_on_trust == 0 then
    check(self, "Run", type(phase) ~= "string" and 'name a phase that AddSystem was given, such as "draw"')
    check(self, "Run", select("#", ...) >= MAX_ARGUMENTS and TOO_MANY_ARGUMENTS)
    if frames.run(self, phase, false, run_phase, first, ...) then
      return
    end
    if not listed then
      listed = new_phase()
      self._empty_phases[phase] = listed
    end
    listed.frame, runs_on_trust = self._frame ~= 0 and self._frame, RUNS_ON_TRUST
    give_own_run(self)
  end

  -- This is an event. Games have thousands in a frame, so the loop of `run_phase` is written out.
  listed.runs_on_trust = runs_on_trust - 1
  for position = 1, #listed do
    local system = listed[position]
    local shortcut = system._shortcut
    if shortcut then
      shortcut(first, ...)
    elseif system._is_active then
      run_system(system, first, ...)
    end
  end
end

---@param world fastclass.World
---@param current fastclass.Profile|false
local function set_profile(world, current)
  world._profile = current
  for _, listed in next, world._phases do
    for _, system in ipairs(listed) do
      update_shortcut(system)
    end
  end
end

function World:StartProfile()
  check(self, "StartProfile")
  set_profile(self, profile.new())
end

---@return fastclass.SystemCost[]
function World:StopProfile()
  check(self, "StopProfile")
  local current = self._profile
  check(self, "StopProfile", not current and "call StartProfile first")
  set_profile(self, false)
  return profile.finish(current --[[@as fastclass.Profile]])
end

---@param action function
---@param ... any
function World:Defer(action, ...)
  check(self, "Defer", arguments.why_not_callable(action, "function, and then its arguments"))
  frames.defer(self, action, ...)
end

---@param world any
---@param selector any
---@return string? problem
local function why_not_a_selector(world, selector)
  if queries.is_query(selector) then
    return selector._world ~= world and "this query has been removed, or is of another world" or nil
  elseif selector ~= nil then
    return filters.why_not_a_filter(selector, false)
  end
end

---@param selector? table a filter or a query
---@param action function
---@param phase? string
---@return fastclass.System
function World:AddSystem(selector, action, phase)
  phase = phase or UPDATE
  check(self, "AddSystem", why_not_a_selector(self, selector))
  check(self, "AddSystem", arguments.why_not_callable(action, "function(dt, components...) after the types"))
  check(self, "AddSystem", type(phase) ~= "string" and 'name the phase with a string, such as "draw"')

  local system = new_system(self, phase, action)
  if selector then
    system._owns_query = not queries.is_query(selector)
    system._loops[1] = loops.compile(1, system._owns_query and #selector or #selector._list.stores)
    system._query = system._owns_query and queries.new(self, selector) or selector
  end
  update_shortcut(system)
  local listed = self._phases[phase] or new_phase()
  self._phases[phase], listed[#listed + 1] = listed, system
  return system
end

---@param world any
---@param system any
---@return string? problem
local function why_not_a_system(world, system)
  if getmetatable(system) ~= SYSTEM or system._world ~= world then
    return "pass what this world's AddSystem returned"
  end
end

---@param system fastclass.System
function World:RemoveSystem(system)
  check(self, "RemoveSystem", why_not_a_system(self, system))
  local query = system._query
  if not system._action then
    return
  elseif query and system._owns_query then
    queries.remove(query)
  elseif query and query._list then
    ordered_list.interrupt(query._list)
  end
  system._action, system._is_active, system._query, system._loops = false, false, false, {}
  update_shortcut(system)
  -- The world's own `Run` may have been compiled with this action in it, which would keep the action alive.
  if rawget(self, "Run") == self._own_run then
    self._own_run = false
    rawset(self, "Run", nil)
  end

  local listed = self._phases[system._phase]
  listed.removed = listed.removed + 1
  if listed.removed * 2 > #listed then
    local rest = new_phase()
    for _, other in ipairs(listed) do
      rest[#rest + 1] = other._action and other or nil
    end
    self._phases[system._phase] = rest[1] and rest or nil
  end
end

---@param system fastclass.System
function World:PauseSystem(system)
  check(self, "PauseSystem", why_not_a_system(self, system))
  system._is_active = false
  update_shortcut(system)
end

---@param system fastclass.System
function World:ResumeSystem(system)
  check(self, "ResumeSystem", why_not_a_system(self, system))
  system._is_active = system._action ~= false
  update_shortcut(system)
end

return {
  methods = World,

  ---The system that calls the components' own `Update` methods. It is in no phase, and has no query.
  ---@param world table
  ---@return fastclass.System
  new_update_system = function(world)
    return new_system(world, UPDATE, loops.update_components)
  end,

  ---@param world fastclass.World
  ---@return integer
  count = function(world)
    local count = 0
    for _, listed in next, world._phases do
      count = count + #listed - listed.removed
    end
    return count
  end,
}
