-- Compares fastclass with class.lua (or its model) on random programs.
--
--   lua lua_tests/fuzz/run.lua OPERATIONS [FIRST_SEED]
local compare = require("lua_tests.fuzz.compare")
local operations = require("lua_tests.fuzz.class_operations")
local original, fastclass = require("lua_tests.support.originals").class(), require("fastclass")
local tracking = require("fastclass.tracking")

local LENGTH = 2000
local wanted, seed = assert(tonumber(arg[1]), "how many operations?"), tonumber(arg[2]) or 1

local done, successes = 0, 0
while done < wanted do
  if _VERSION >= "Lua 5.4" then
    collectgarbage(seed % 2 == 0 and "generational" or "incremental")
  end
  tracking[seed % 3 == 0 and "start" or "stop"]()
  local length = math.min(LENGTH, wanted - done)
  successes = successes + compare(operations, original, fastclass, seed, length)
  done, seed = done + length, seed + 1
end
-- Programs that mostly fail would compare little.
assert(successes > done / 2, "too few operations succeeded")
print(
  ("%s, %s engine: %d random operations agree (%d raised errors)"):format(
    _VERSION,
    fastclass.engine,
    done,
    done - successes
  )
)
