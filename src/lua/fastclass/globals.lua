-- Setting globals under the game's strict.lua, which raises on any that was not declared.

---@param name string
---@param value any
return function(name, value)
  local guard = getmetatable(_G)
  local declared = type(guard) == "table" and rawget(guard, "__declared")
  if type(declared) == "table" then
    declared[name] = true
  end
  rawset(_G, name, value)
end
