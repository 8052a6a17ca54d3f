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

  -- Each is what a game's class() does to the class `made`, and a part of the error that it leads to.
  local EXTENSIONS = {
    ["function made.shared() end"] = "a class has the keys {.*shared",
    ["setmetatable(made, getmetatable(made) or {}) getmetatable(made).__call = made.new"] = "metatable {__call",
    ["_G[made.__cname] = made"] = "the global of a class's name is table",
    ["after_new(made, function(object) object.serial = 1 end)"] = "an instance with the keys {.*serial",
    ["after_new(made, function(object) if made.super then made.super.ctor(object) end end)"] = "new calls the ctor of",
    ["after_new(made, function(object) if object.init then object:init() end end)"] = "further members {init}",
  }
  for module, model in pairs(MODEL_OF) do
    it("do not replace a class() that the game has extended, and say how: " .. module, function()
      for extension, message in pairs(EXTENSIONS) do
        local output = process.lua(([[
          dofile "lua_tests/model/clone.lua"
          dofile "lua_tests/model/%s.lua"
          local plain = class
          local function after_new(made, action)
            local new = made.new
            function made.new(...) local object = new(...) action(object) return object end
          end
          local function extended(...) local made = plain(...) %s return made end
          class = extended
          require "fastclass"
          local _, problem = pcall(require("fastclass.%s").install)
          print(class == extended, problem)]]):format(model, extension, module))
        assert.matches(
          "^true\t.*this game has changed its class.*" .. message .. ".*, but in cocos2d%-x",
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
