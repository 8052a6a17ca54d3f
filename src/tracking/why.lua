-- Puts into words the shortest chain of strong references that keeps an object alive.
local host = require("support.host")
local subscript = require("support.subscript")
local visit_references = require("tracking.references")

local error, rawequal, table, type = host.error, host.rawequal, host.table, host.type

---@type fun(target: any, globals: table): table
local search = require("tracking.search")

---@param holder any
---@param wanted any
---@return string
local function step_between(holder, wanted)
  local step
  visit_references(holder, function(held, relation, detail)
    if step or not rawequal(held, wanted) then
      return
    elseif relation:find("field") then
      step = subscript(detail)
    else
      step = " -> " .. relation .. (detail and " " .. detail or "")
    end
  end)
  -- The native search sees more than Lua's debug library, if the host has that at all.
  return step or (type(holder) == "function" and " -> upvalue" or " -> reference")
end

---@param object table|function|userdata|thread
---@return string?
return function(object)
  local kind = type(object)
  if kind ~= "table" and kind ~= "function" and kind ~= "userdata" and kind ~= "thread" then
    error("expected a table, function, userdata or coroutine, got " .. kind, 2)
  end
  local holders = search(object, host.globals)
  if holders[object] == nil then
    return nil
  end

  local chain = { object }
  while holders[chain[#chain]] ~= true do
    chain[#chain + 1] = holders[chain[#chain]]
  end
  local steps = { rawequal(chain[#chain], host.globals) and "_G" or "registry" }
  for position = #chain, 2, -1 do
    steps[#steps + 1] = step_between(chain[position], chain[position - 1])
  end
  return (table.concat(steps):gsub("^_G%.", ""))
end
