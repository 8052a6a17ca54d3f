-- Compiles Lua source to a function, also where the game has replaced or removed `load`.
local host = require("support.host")

---@type { compile?: function }
local native = ...

---@param candidate function?
---@return function? builtin the candidate, unless it is a game's own Lua function
local function if_builtin(candidate)
  local getinfo = debug.getinfo
  if candidate and (not getinfo or getinfo(candidate, "S").what == "C") then
    return candidate
  end
end

---@type fun(source: string, chunk_name: string): function?, string?
local function refuse(_, _)
  return nil, "fastclass needs Lua's own load or loadstring for this, or else its native library"
end

---@type fun(source: string, chunk_name: string): function?, string?
return native.compile or if_builtin(host.loadstring) or if_builtin(host.load) or refuse
