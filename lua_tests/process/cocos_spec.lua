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

  it("are not loaded by the core", function()
    local output = process.lua([[
      local fastclass = require "fastclass"
      fastclass(function() end)()
      for name in pairs(debug.getregistry()["fastclass " .. fastclass._VERSION] or package.loaded) do
        if name:find("cocos") or name:find("deep_copy") or name:find("ecs") or name:find("%.template%.") then print(name) end
      end
      print("checked")]])
    assert.equal("checked\n", output)
  end)
end)
