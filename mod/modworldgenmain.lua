-- The game runs this before modmain.lua, and alone while it generates a world.
GLOBAL.kleiloadlua(MODROOT .. "startup.lua")(GLOBAL, MODROOT, GetModConfigData)
