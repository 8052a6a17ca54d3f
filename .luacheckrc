std = "max"
max_line_length = false -- stylua's job
include_files = { "**/*.lua", "rockspec/*.rockspec" }

-- The names that src/prelude.lua declares, and the two that are left to the bundle and to Lua.
files["src"] = { std = "none", read_globals = { "require", "pairs" } }
for name in assert(io.open("src/prelude.lua")):read("*a"):match("\nlocal (.-) ="):gmatch("%a+") do
  table.insert(files["src"].read_globals, name)
end
files["src/prelude.lua"] = { ignore = { "211" } }
files["src/support/host.lua"] = { std = "max" }
files["lua_tests/**/*_spec.lua"] = { std = "+busted" }
-- Models define the globals that their originals do.
files["lua_tests/model"] = { allow_defined = true, ignore = { "131" } }
-- The game runs these in environments of its own.
files["**/modinfo.lua"] = { allow_defined_top = true, ignore = { "131" } }
files["**/mod*main.lua"] = {
  read_globals = { "AddPrefabPostInit", "AddSimPostInit", "Class", "GetModConfigData", "GLOBAL", "MODROOT" },
  ignore = { "122", "241" },
}
files["examples/hosts/love"] = { globals = { "love" } }
files["examples/hosts/neovim.lua"] = { read_globals = { "vim" } }
files["lua_tests/types"] = { ignore = { "113" } }
files["types/globals.lua"] = { allow_defined_top = true, ignore = { "131" } }
files["types"] = { unused_args = false, self = false, ignore = { "241" } }
-- The harness stands in for the game's executable, which makes globals.
files["benches/game"] = { globals = { "_G" } }
