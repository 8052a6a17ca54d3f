-- Notes where each class is defined, as cheaply as can be, so that tracking can name it later.
local host = require("support.host")

---"LINE:CHUNKNAME" of the call that defined a class, or failing that the constructor it was given.
---@alias fastclass.Origin string|function|nil

---@type { caller?: fun(constructor?: any): fastclass.Origin }
local native = ...
local getinfo = host.debug.getinfo

---@param level integer of the caller of `Class`, counted from the caller of this function
---@return string?
local function position_of(level)
  local info = getinfo and getinfo(level + 1, "Sl")
  if getinfo and info and info.what == "tail" then
    info = getinfo(level + 2, "Sl")
  end
  return info and info.currentline > 0 and info.currentline .. ":" .. info.source or nil
end

return {
  ---A constructor may lead to its class, so on Lua 5.1 weak keys alone would keep both.
  ---@type table<table, fastclass.Origin>
  of = host.setmetatable({}, { __mode = "kv" }),

  ---To be called by `Class` itself. Asking from Lua is slow, so it is done only for want of a constructor.
  ---@type fun(constructor?: any): fastclass.Origin
  caller = native.caller or function(constructor)
    return constructor or position_of(3)
  end,
}
