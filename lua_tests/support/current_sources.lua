-- The helper of plain `busted`. It bundles the current sources, and gives the specs the environment variables with
-- which scripts/test/quick.sh would run them. Lua cannot set those, so this stands in for them.
local process = require("lua_tests.support.process")

local first = -1
while arg[first - 1] do
  first = first - 1
end

process.environment = {
  LUA = arg[first],
  SUBJECT = "file",
  LUA_PATH = "./build/?.lua;./?.lua;;",
  LUA_CPATH = ";;",
}
local getenv = os.getenv
function os.getenv(name) -- luacheck: ignore 122
  return process.environment[name] or getenv(name)
end

local problem = process.shell("scripts/build/mod.sh")
assert(problem == "", problem)
package.path = "./build/?.lua;" .. package.path
