-- Remembers where each class was defined, so that tracking can name it later. This runs for every class, whether or
-- not tracking is ever used, so it must be cheap.

---The constructor that a class was given, or without one "LINE:CHUNKNAME" of the call that defined it.
---@alias fastclass.Origin string|function|nil

local getinfo = debug.getinfo

---Code that is loaded from a string can have its whole text as its chunk name, and each class's position would hold
---a copy of that text. So a longer name than this gives no position.
local MAX_CHUNK_NAME = 245

---@param level integer of a running function, counted from the caller of this one
---@return string? position "LINE:CHUNKNAME"
local function position_of(level)
  if not getinfo then
    return nil
  end
  local info = getinfo(level + 1, "Sl")
  -- Lua 5.1 shows a placeholder for a tail call.
  if info and info.what == "tail" then
    info = getinfo(level + 2, "Sl")
  end
  if info and info.currentline > 0 and #info.source <= MAX_CHUNK_NAME then
    return info.currentline .. ":" .. info.source
  end
end

return {
  ---The values are weak too: a constructor may refer to its class, and Lua 5.1 would then keep both for ever.
  ---@type table<table, fastclass.Origin>
  of = setmetatable({}, { __mode = "kv" }),

  ---The origin of the class that the calling function is defining. `debug.getinfo` is slow, so it is asked only if
  ---there is no constructor.
  ---@type fun(constructor?: any): fastclass.Origin
  caller = function(constructor)
    return constructor or position_of(3)
  end,
}
