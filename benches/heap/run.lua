-- What does the heap gain in programs that use nothing else of fastclass?
--
--   lua benches/heap/run.lua
--
-- They are enemies.lua, and the benchmarks of smarr/are-we-fast-yet if the folder LIBRARIES has a clone of that.
local FOLDER = (os.getenv("LIBRARIES") or "") .. "/are-we-fast-yet/benchmarks/Lua/"

-- Sizes that take a few tenths of a second on stock Lua, and whose result each benchmark knows.
-- stylua: ignore
local SIZES = {
  bounce = 150, cd = 100, deltablue = 4000, havlak = 1, json = 15, list = 200, mandelbrot = 500, nbody = 250000,
  permute = 100, queens = 150, richards = 5, sieve = 400, storage = 60, towers = 50,
}

local function load_program(name)
  if name == "enemies" then
    return require("benches.heap.enemies")
  end
  package.path = FOLDER .. "?.lua;" .. package.path
  local benchmark = require(name)
  return function()
    return assert(benchmark:inner_benchmark_loop(SIZES[name]))
  end
end

if arg[1] == "--side" then
  assert(arg[2] ~= "fastclass" or require("fastclass.heap").enable())
  local run, started, runs = load_program(arg[3]), os.clock(), 0
  local checksum
  repeat
    checksum, runs = run(), runs + 1
  -- The game runs for longer, as an allocator shows its worth only after many collections.
  until os.clock() - started > (arg[3] == "enemies" and 2 or 0.3)
  return print((os.clock() - started) / runs, checksum)
end

local names = { "enemies" }
for name in pairs(SIZES) do
  local loads, problem = pcall(load_program, name)
  if loads then
    names[#names + 1] = name
  else
    io.stderr:write("skipped ", name, ": ", problem:match("[^\n]*"), "\n")
  end
end
require("benches.processes").race("default", names)
