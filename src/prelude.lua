-- The start of every Lua file of the bundle but support/host.lua. It makes Lua's standard names local copies, which a
-- game cannot remove or replace. The bundlers put it on one line, so that the file's own line numbers stay right.
--
-- Two names stay global. class.lua looks up `pairs` at each call, and class/setters.lua says why `assert` must.
local collectgarbage, error, getmetatable, ipairs, next, pcall, rawequal, rawget, rawset, select, setmetatable, tonumber, tostring, type, unpack, xpcall, coroutine, debug, math, string, table =
  require("support.host").standard_names()
