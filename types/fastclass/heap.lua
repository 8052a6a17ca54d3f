---@meta fastclass.heap

---@class (exact) fastclass.heap.Options
---@field huge_pages? boolean false turns off the request for transparent huge pages

---In bytes, for this Lua state.
---@class fastclass.heap.Stats
---@field in_use integer
---@field reserved integer

---@class fastclass.heap
local heap = {}

---Moves this state's later allocations of small objects to a heap of its own.
---@param options? fastclass.heap.Options
---@return true? enabled
---@return string? reason why not
function heap.enable(options) end

---@return fastclass.heap.Stats
function heap.stats() end

return heap
