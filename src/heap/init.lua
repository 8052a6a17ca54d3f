-- The module that `require "fastclass.heap"` returns. The allocator is in src/vm/heap.
local host = require("support.host")

local error, next, type = host.error, host.next, host.type

---@type { enable?: (fun(huge_pages: boolean): string?), statistics?: fun(): integer, integer }
local native = ...

local heap = {}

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
  if not native.enable then
    return nil, "the heap needs the native library, and this is the single file"
  end
  local refusal = native.enable(not options or options.huge_pages ~= false)
  if refusal then
    return nil, refusal
  end
  return true
end

---@return { in_use: integer, reserved: integer }
function heap.stats()
  local in_use, reserved = 0, 0
  if native.statistics then
    in_use, reserved = native.statistics()
  end
  return { in_use = in_use, reserved = reserved }
end

return heap
