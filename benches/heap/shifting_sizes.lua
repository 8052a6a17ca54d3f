-- The heap's worst case for memory. The program makes 20 MB of tables of one size, keeps one in a hundred, and moves on
-- to the next size. Linux only.
--
--   LUA_CPATH='build/lua51/?.so' lua5.1 benches/heap/shifting_sizes.lua [heap]
if arg[1] == "heap" then
  assert(require("fastclass.heap").enable())
end

local unpack = rawget(_G, "unpack") or rawget(table, "unpack")
local LONGEST = 72

local items, kept = {}, {}
for position = 1, LONGEST do
  items[position] = position
end

local function make_tables(length)
  local tables, bytes_each = {}, 64 + 16 * length
  for position = 1, math.floor(20e6 / bytes_each) do
    tables[position] = { unpack(items, 1, length) }
  end
  for position = 1, #tables, 100 do
    table.insert(kept, tables[position])
  end
end

for length = 3, LONGEST, 3 do
  make_tables(length)
  collectgarbage()
end

local resident = assert(io.open("/proc/self/status")):read("*a"):match("VmRSS:%s*(%d+)")
print(("%.0f MB resident, %.0f MB alive"):format(resident / 1024, collectgarbage("count") / 1024))
