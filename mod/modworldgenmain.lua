-- The game runs this file before modmain.lua. While it generates a world, it runs only this one.
GLOBAL.kleiloadlua(MODROOT .. "startup.lua")(GLOBAL, MODROOT, GetModConfigData)
