-- Notes where a class is being defined, as cheaply as can be, so that tracking can name it later.

---"LINE:CHUNKNAME" of the call to `Class`, or failing that the constructor it was given. With a native
---engine it is never a table, which would be taken for a shape.
---@alias fastclass.Origin string|function|nil

---@type (fun(constructor?: any): fastclass.Origin)?
local native_caller = require("fastclass.native").caller
local debug = rawget(_G, "debug")

---@param level integer of the caller of `Class`, counted from the caller of this function
---@return string?
local function position_of(level)
  local info = debug and debug.getinfo(level + 1, "Sl")
  if info and info.what == "tail" then
    info = debug.getinfo(level + 2, "Sl")
  end
  return info and info.currentline > 0 and info.currentline .. ":" .. info.source or nil
end

---To be called by `Class` itself. Asking from Lua is slow, so it is done only for want of a constructor.
---@type fun(constructor?: any): fastclass.Origin
return native_caller or function(constructor)
  return constructor or position_of(3)
end
