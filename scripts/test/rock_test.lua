-- `luarocks test`: builds the library for the Lua that runs this script, then runs the specs on it.
dofile("scripts/build/rock_build.lua")

local subject = io.open("build/rock/fastclass.lua") and "SUBJECT=file " or ""
local command = subject
  .. ("LUA='%s' LUA_PATH='./?.lua;build/rock/?.lua;;' LUA_CPATH='build/rock/?.so' '%s' lua_tests/support/runner.lua %s"):format(
    arg[-1],
    arg[-1],
    "lua_tests/contract/*_spec.lua lua_tests/library/*_spec.lua"
  )
local status = os.execute(command)
os.exit((status == true or status == 0) and 0 or 1)
