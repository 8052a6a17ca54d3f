-- Lists a function's upvalues by name, each as `{ value = ... }` since it may be nil. Needs the debug library.

---@param closure function
---@return table<string, { value: any }>
return function(closure)
  local upvalues = {}
  for position = 1, 255 do
    local name, value = debug.getupvalue(closure, position)
    if not name then
      break
    end
    upvalues[name] = { value = value }
  end
  return upvalues
end
