rockspec_format = "3.0"
package = "fastclass"
version = "0.4.0-1"

-- The project has no public address yet. `luarocks make` does not use this one, and `make rock`
-- replaces it with that of the clone.
source = { url = "git+https://example.invalid/fastclass.git" }

description = {
  summary = "A fast drop-in replacement for Don't Starve Together's Class",
  detailed = "Native props, is_a, construction and instance tracking. Without Rust's cargo, it is plain Lua.",
  license = "MIT",
}

dependencies = { "lua >= 5.1, < 5.6" }

build = {
  type = "command",
  build_command = '"$(LUA)" scripts/build/rock_build.lua',
  install_command = '"$(LUA)" scripts/build/rock_build.lua install "$(LIBDIR)" "$(LUADIR)"',
  platforms = {
    windows = {
      build_command = '"$(LUA)" scripts/build/rock_build.lua build "$(LUA_LIBDIR)" "$(LUALIB)"',
      -- The build command makes this file. An older LuaRocks skips that command, and would report success.
      install = { conf = { "build/rock/needs-LuaRocks-3.10-or-later" } },
    },
  },
  copy_directories = { "docs", "examples", "types" },
}

test = { type = "command", script = "scripts/test/rock_test.lua" }
