-- The search behind `why`.
local host = require("support.host")
local visit_references = require("tracking.references")

local rawget, type = host.rawget, host.type

local native = ...

local IS_OBJECT = { table = true, ["function"] = true, userdata = true, thread = true }

---@param target any
---@param globals table
---@return table holders for each object reached, the one that holds it; true for a root
return native.search
  or function(target, globals)
    local holders, queue, queued, waiting = {}, {}, 0, {}
    ---@type any
    local current = true

    local function reach(held, holder)
      if IS_OBJECT[type(held)] and holders[held] == nil then
        queued = queued + 1
        holders[held], queue[queued] = holder, held
      end
    end

    ---@type fastclass.Visit
    local function visit(held, relation, key)
      if relation == "guarded field" and IS_OBJECT[type(key)] and holders[key] == nil then
        waiting[key] = { holder = current, held = held, rest = waiting[key] }
      else
        reach(held, current)
      end
    end

    local debug = rawget(host.globals, "debug")
    reach(globals, true)
    reach(debug and debug.getregistry and debug.getregistry(), true)
    local scanned = 0
    while scanned < queued and holders[target] == nil do
      scanned = scanned + 1
      current = queue[scanned]
      visit_references(current, visit)
      local released = waiting[current]
      while released do
        reach(released.held, released.holder)
        released = released.rest
      end
    end
    return holders
  end
