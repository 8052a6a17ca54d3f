-- Remembers where a class without a constructor was defined, so that tracking can name it later. Any other class is
-- placed by its constructor. This runs whether or not tracking is ever used, so it must be cheap.

---"LINE:CHUNKNAME" of the call that defined a class, or for a template's script one of its hooks.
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
  ---The values are weak too: a hook may refer to its script, and Lua 5.1 would then keep both for ever.
  ---@type table<table, fastclass.Origin>
  of = setmetatable({}, { __mode = "kv" }),

  ---The origin of the class that the calling function is defining.
  caller = function()
    return (position_of(3))
  end,
}
