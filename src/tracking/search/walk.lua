-- A walk over everything that is reachable: where it starts, and what it leaves out.
local host = require("support.host")
local runtime = require("support.runtime")
local search = require("tracking.search")
local visit_references = require("tracking.references").visit

runtime.jit_off(true, true)

local collectgarbage, coroutine, debug, error = host.collectgarbage, host.coroutine, host.debug, host.error
local getmetatable, ipairs, next, pcall = host.getmetatable, host.ipairs, host.next, host.pcall
local rawequal, setmetatable, table, type = host.rawequal, host.setmetatable, host.table, host.type
local get_metatable = debug.getmetatable or getmetatable

local walk = {}

---Tracking's own results and records, which are never the holders of anything.
local overlooked = setmetatable({}, { __mode = "k" })

---@generic T: table
---@param own T
---@return T
function walk.overlook(own)
  overlooked[own] = true
  return own
end

---Runs `work` with the collector stopped, as a finalizer could edit a table that is being read.
---Lua 5.1 cannot say whether it was stopped already.
---@param work function
---@return any, any
function walk.undisturbed(work)
  local can_tell, was_running = pcall(collectgarbage, "isrunning")
  collectgarbage("stop")
  local succeeded, first, second = pcall(work)
  if was_running or not can_tell then
    collectgarbage("restart")
  end
  if not succeeded then
    error(first, 0)
  end
  return first, second
end

---The same, and then it gives back the memory of the walk.
---@param work fun(): any
---@return any
function walk.whole(work)
  local result = walk.undisturbed(work)
  collectgarbage()
  return result
end

---@param options { ignore?: any[] } the holders to leave out: objects, and names of globals
---@return fastclass.Walk
function walk.new(options)
  local holders, ignored_globals = {}, {}
  for own in next, overlooked do
    holders[own] = true
  end
  holders[overlooked] = true
  for _, holder in next, options.ignore or {} do
    (type(holder) == "string" and ignored_globals or holders)[holder] = true
  end
  return { holders = holders, waiting = {}, ignored_globals = ignored_globals }
end

---@param state fastclass.Walk
---@param roots table[] pairs of a name and a value
local function spread_from(state, roots)
  local holders, frontier = state.holders, {}
  local function reach(value, holder)
    if search.IS_OBJECT[type(value)] and holders[value] == nil then
      holders[value], frontier[#frontier + 1] = holder, value
    end
  end
  for _, root in ipairs(roots) do
    reach(root[2], root[1])
  end
  if rawequal(frontier[1], host.globals) and next(state.ignored_globals) then
    table.remove(frontier, 1)
    visit_references(host.globals, function(held, relation, key)
      if relation ~= "field" or not state.ignored_globals[key] then
        reach(held, host.globals)
      end
    end)
  end
  search.spread(state, frontier)
end

---@param state fastclass.Walk
function walk.from_roots(state)
  local roots = { { "_G", host.globals }, { "registry", search.registry } }
  roots[3] = { "the metatable of nil", get_metatable(nil) }
  for _, value in next, { false, 0, "", type, search.light_userdata, (coroutine.running or next)({}) } do
    roots[#roots + 1] = { ("the metatable of every %s"):format(type(value)), get_metatable(value) }
  end
  spread_from(state, roots)
end

---What the running functions hold, from the caller of the function that calls this one.
---@return table[] roots
function walk.callers()
  local roots, level = {}, 3
  local info = debug.getinfo and debug.getlocal and debug.getinfo(level, "f")
  while info do
    roots[#roots + 1] = { "running function", info.func }
    for position = 1, 255 do
      local name, value = debug.getlocal(level, position)
      if not name then
        break
      end
      -- Temporaries may be left over from what has been let go.
      roots[#roots + 1] = not name:find("^%(") and { "local " .. name, value } or nil
    end
    level = level + 1
    info = debug.getinfo(level, "f")
  end
  return roots
end

walk.from = spread_from

return walk
