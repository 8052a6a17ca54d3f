local process = require("lua_tests.support.process")
local shell = process.shell

describe("the rock", function()
  it(
    "installs every submodule without cargo, so that any can be required first, and uses a library that comes later",
    function()
      local output = shell([[
      lua=$(command -v "$LUA") && folder=$(mktemp -d) && trap 'rm -r "$folder"' EXIT &&
      PATH=/usr/bin:/bin "$lua" -e 'local run = os.execute
        function os.execute(command) return command:find("^cargo") and 1 or run(command) end' \
        scripts/build/rock_build.lua >/dev/null &&
      "$lua" scripts/build/rock_build.lua install "$folder/lib" "$folder/lua" &&
      LUA_PATH="$folder/lua/?.lua" "$lua" -e 'print(type(require("fastclass.cocos.quick").class))' &&
      for library in build/lua5?/fastclass.so; do
        [ "$library" != "build/$("$lua" -e 'io.write("lua", (_VERSION:gsub("%D", "")))')/fastclass.so" ] ||
          LUA_PATH="$folder/lua/?.lua" LUA_CPATH="/nowhere/?.so;$(dirname "$library")/?.so" "$lua" -e 'assert(require("fastclass.heap").enable())'
      done]])
      assert.equal("function\n", output)
    end
  )

  it("names the Rust that it needs, if cargo is older", function()
    local output = shell([[
      folder=$(mktemp -d) && trap 'rm -r "$folder"' EXIT &&
      printf '#!/bin/sh\necho cargo 1.65.0\n' >"$folder/cargo" && chmod +x "$folder/cargo" &&
      PATH="$folder:$PATH" "$LUA" scripts/build/rock_build.lua]])
    assert.matches("needs Rust 1%.%d+ or later, and this cargo is 1.65.*exit status 1", output)
  end)

  -- The command with which the rock would run cargo on Windows, given the file name of Lua's library.
  local function windows_command(library)
    return process.lua(([[
      package.config, arg = "\\", { [-1] = "lua.exe", "build", "C:/Lua", %q }
      function io.open() return { read = function() return ("\0"):rep(99) .. 'host: x86_64 rust-version = "1.88"' end, write = type, close = type } end
      function os.execute(command)
        if command:find("cargo rustc") then print(command) os.exit(0) end
        return 0
      end
      dofile("scripts/build/rock_build.lua")]]):format(library))
  end

  it("names Lua's library on Windows only if that is not the usual one", function()
    for _, library in ipairs({ "lua51.lib", "Lua51.dll", "liblua51.dll.a", "" }) do
      local command = windows_command(library)
      assert.is_true(command:find("cargo rustc") ~= nil and not command:find("LUA_LIB"))
    end
    assert.matches('set "LUA_LIB_NAME=lua5%.1"', windows_command("lua5.1.lib"))
  end)
end)

describe("the runner that stands in for busted", function()
  local function run(options)
    return shell("$LUA lua_tests/support/runner.lua " .. options .. " lua_tests/project/release_spec.lua")
  end

  it("runs the specs whose names match a filter", function()
    assert.equal("1 passed, 0 failed, 0 skipped\n", run("'--filter=Cargo.toml is not repeated'"))
  end)

  it("refuses an option that it would ignore", function()
    for _, options in ipairs({ "--shuffle", "-v", "--tags", "--tags=a,b", "--tags=a --tags=b", "--output=x" }) do
      assert.matches("without busted, the options are.*exit status 2", run(options))
    end
  end)
end)

describe("scripts/bundle.lua", function()
  it("says what to do when it is given a missing folder, or only a folder", function()
    for _, path in ipairs({ "build/missing/fastclass.lua", "scripts" }) do
      local output = shell("$LUA scripts/bundle.lua " .. path)
      assert.matches(
        "^cannot write " .. path .. ": [^\n]*\nName a file in a folder[^\n]*\nexit status 1\n$",
        output
      )
    end
  end)
end)
