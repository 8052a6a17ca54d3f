-- The roots that are on the stacks of running threads: local variables, and what the host has left there.
local frames = require("tracking.search.frames")
local references = require("tracking.search.references")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---@alias fastclass.Root { name: string, value: any }

local stacks = {}

---@param thread thread? nil for the running one, whose levels count from the caller of this function
---@param level integer
---@param position integer
---@return string? name
---@return any value
local function local_at(thread, level, position)
  local name, value
  if thread then
    name, value = debug.getlocal(thread, level, position)
  else
    name, value = debug.getlocal(level + 1, position)
  end
  return name, value
end

---@param thread thread? nil for the running one, whose levels count from the caller of this function
---@param first_level integer
---@return fastclass.Root[]
function stacks.locals_of(thread, first_level)
  local list = {}
  if not (debug.getinfo and debug.getlocal) then
    return list
  end
  local level, code = frames.first_from(thread, first_level + (thread and 0 or 1))
  while code do
    local is_c_function, position = debug.getinfo(code, "S").what == "C", 1
    local name, value = local_at(thread, level, position)
    while name do
      -- A Lua function's temporary, such as "(*temporary)", may be left over from an object that it has let go.
      if references.IS_OBJECT[type(value)] and (is_c_function or not name:find("^%(")) then
        list[#list + 1] = { name = is_c_function and "the host's stack" or "local " .. name, value = value }
      end
      position = position + 1
      name, value = local_at(thread, level, position)
    end
    list[#list + 1] = { name = "running function", value = code }
    level, code = frames.first_from(thread, level + 1)
  end
  return list
end

---A host that forgets `lua_pop` piles values up under the main thread's first frame. Only the `direct` engine sees them.
---@return any[] values with holes
function stacks.left_by_host()
  local main = references.main_thread
  if not (main and references.stack_values_below and debug.getinfo) then
    return {}
  end
  local first_function
  local level, code = frames.first_from(main, 0)
  while code do
    first_function, level, code = code, frames.first_from(main, level + 1)
  end
  return first_function and references.stack_values_below(main, first_function) or {}
end

return stacks
