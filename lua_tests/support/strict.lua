-- The rules of the game's strict.lua: a global must be declared before it is read, and before it
-- is made anywhere but in a main chunk.
local declared = {}

setmetatable(_G, {
  __declared = declared,
  __index = function(_, name)
    if not declared[name] then
      error(name .. " is not declared", 2)
    end
  end,
  __newindex = function(globals, name, value)
    if not declared[name] and debug.getinfo(2, "S").what == "Lua" then
      error("a function made the global " .. name, 2)
    end
    declared[name] = true
    rawset(globals, name, value)
  end,
})
