-- The module that `require "fastclass.heap"` returns. The allocator is in src/vm/heap.
local host = require("support.host")

---@type { enable?: (fun(huge_pages: boolean): string?), statistics?: fun(): integer?, integer? }
local native = ...

local heap = {}

---When LuaLanes is configured it saves the state's allocator, and at close it puts that one back, which could not free
---the blocks of a heap that came later. Its core drops the function `configure` once that has run.
---@return boolean
local function is_lanes_configured()
  local loaded = host.package.loaded or {}
  local core = rawget(loaded, "lanes_core") or rawget(loaded, "lanes.core")
  return type(core) == "table" and rawget(core, "configure") == nil
end

---@param options? { huge_pages?: boolean }
---@return true? enabled
---@return string? reason
function heap.enable(options)
  if options ~= nil and type(options) ~= "table" then
    error("expected a table of options such as { huge_pages = false }, got " .. type(options), 2)
  end
  for name, value in next, options or {} do
    if name ~= "huge_pages" or type(value) ~= "boolean" then
      error("the only option is huge_pages, which is true or false", 2)
    end
  end
  if not (native.enable and native.statistics) then
    return nil, "the heap needs the native library, and this is the single file"
  elseif native.statistics() then
    return true
  elseif is_lanes_configured() then
    return nil, "LuaLanes is configured, and will put the old allocator back; enable the heap before that"
  end
  local refusal = native.enable(not options or options.huge_pages ~= false)
  if refusal then
    return nil, refusal
  end
  return true
end

---@return { in_use: integer, reserved: integer }
function heap.stats()
  local in_use, reserved
  if native.statistics then
    in_use, reserved = native.statistics()
  end
  return { in_use = in_use or 0, reserved = reserved or 0 }
end

return heap
