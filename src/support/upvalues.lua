-- Reads a function's upvalues. Without the `debug` library a function seems to have none.
local getupvalue = debug.getupvalue or function() end

local upvalues = {}

---@param closure function
---@param position integer
local function next_upvalue(closure, position)
  local name, value = getupvalue(closure, position + 1)
  if name then
    return position + 1, name, value
  end
end

---For the loop `for position, name, value in upvalues.each(closure)`.
---@param closure function
---@return fun(closure: function, position: integer): integer, string, any
---@return function
---@return integer
function upvalues.each(closure)
  return next_upvalue, closure, 0
end

---@param closure function
---@param wanted string
---@return boolean has whether it has an upvalue of that name
---@return any value
function upvalues.find(closure, wanted)
  for _, name, value in next_upvalue, closure, 0 do
    if name == wanted then
      return true, value
    end
  end
  return false, nil
end

return upvalues
