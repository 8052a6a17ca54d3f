local shell = require("lua_tests.support.process").shell

describe("the rock", function()
  it("installs every submodule without cargo, so that any can be required first", function()
    local output = shell([[
      lua=$(command -v lua5.1) && folder=$(mktemp -d) && trap 'rm -r "$folder"' EXIT &&
      PATH=/usr/bin:/bin "$lua" -e 'local run = os.execute
        function os.execute(command) return command:find("^cargo") and 1 or run(command) end' \
        scripts/build/rock_build.lua >/dev/null &&
      "$lua" scripts/build/rock_build.lua install "$folder/lib" "$folder/lua" &&
      LUA_PATH="$folder/lua/?.lua" "$lua" -e 'print(type(require("fastclass.cocos.quick").class))']])
    assert.equal("function\n", output)
  end)
end)
