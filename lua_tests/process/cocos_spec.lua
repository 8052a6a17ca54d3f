local process = require("lua_tests.support.process")

describe("cocos2d-x's classes", function()
  it("touch no global until installed, even under strict.lua", function()
    local output = process.lua([[
      require "lua_tests.support.strict"
      require "fastclass"
      local cocos = require "fastclass.cocos"
      print(rawget(_G, "class"))
      local function install() cocos.install() end
      install() install()
      print(class == cocos.class, clone == cocos.clone, iskindof == cocos.iskindof,
        setmetatableindex == cocos.setmetatableindex, rawget(_G, "Class"))]])
    assert.equal("nil\ntrue\ttrue\ttrue\ttrue\tnil\n", output)
  end)

  it("use the game's own setmetatableindex once it has replaced the global", function()
    local output = process.lua([[
      require "fastclass"
      require("fastclass.cocos").install()
      local C = class("C")
      for _ = 1, 20 do C.new() end
      local original = setmetatableindex
      function setmetatableindex(object, index) object.patched = true original(object, index) end
      print(C.new().patched)]])
    assert.equal("true\n", output)
  end)

  it("use the game's own clone in the legacy generation", function()
    local output = process.lua([[
      require "fastclass"
      local legacy = require "fastclass.cocos.legacy"
      legacy.install()
      print(class == legacy.class, clone == legacy.clone)
      function clone() return { patched = true } end
      print(class("C", {}).patched)]])
    assert.equal("true\ttrue\ntrue\n", output)
  end)

  local MODEL_OF = { cocos = "functions", ["cocos.legacy"] = "extern", ["cocos.quick"] = "quick" }
  for right, model in pairs(MODEL_OF) do
    it("replace the class() of " .. model .. ".lua only with " .. right, function()
      for tried in pairs(MODEL_OF) do
        local output = process.lua(
          ([[
          dofile "lua_tests/model/clone.lua"
          dofile "lua_tests/model/%s.lua"
          require "fastclass"
          local own_class, own_clone = class, clone
          local _, problem = pcall(require("fastclass.%s").install)
          print(class == own_class, clone == own_clone, problem and problem:match("Install (%%S+)"))]]):format(
            model,
            tried
          )
        )
        assert.equal(
          tried == right and "false\tfalse\tnil\n" or "true\ttrue\tfastclass." .. right .. "\n",
          output
        )
      end
    end)
  end

  it("do not replace the class() of another library", function()
    for _, other in ipairs({ "function(name) return { name = name } end", "error", "{}" }) do
      local program = 'class = %s require "fastclass" print(pcall(require("fastclass.cocos").install))'
      assert.matches("^false\t.*not one of cocos2d%-x's", process.lua(program:format(other)))
    end
  end)
end)
