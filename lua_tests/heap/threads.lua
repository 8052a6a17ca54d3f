-- Uses heaps from many threads at once, in each way that lua_tests/hosts offers. vms/heap_spec.lua runs this, and so
-- does `make stress`, under ThreadSanitizer. It is for stock Lua, as LuaJIT's own allocator cannot be shared.
local heap = require("fastclass.heap")
local host = require("host")

local ENABLE = 'assert(require("fastclass.heap").enable()) '
local CHURN = [[
  local swap, kept = swap_block or function() end, Kept or {}
  Kept = kept
  for step = 1, 20000 do
    local place = step * 7 % 500 + 1
    assert(not kept[place] or kept[place].text == tostring(kept[place][1]))
    kept[place] = { step, text = tostring(step) }
    swap(step % 2 == 0)
  end]]
local churn = assert((rawget(_G, "loadstring") or load)(CHURN))
rawset(_G, "swap_block", host.swap_block)

assert(heap.enable())
assert(host.share_allocator(CHURN, 4, churn) == 0, "workers that share the heap")
assert(host.share_allocator(ENABLE .. CHURN, 4, churn) == 0, "workers that then get heaps of their own")
assert(host.run_states(ENABLE .. CHURN, 4, 3, true) == 0, "separate states")
assert(host.run_moving(ENABLE .. CHURN, 4) == 0, "a state whose threads end")
assert(host.run_moving(ENABLE .. CHURN, 4, true) == 0, "a state whose first thread lives on")
assert(
  host.close_while_shared(ENABLE, CHURN) == 0,
  "a state that is closed elsewhere while its owner goes on"
)
assert(host.outlive(ENABLE .. CHURN), "blocks that outlive their state")
print(true)
