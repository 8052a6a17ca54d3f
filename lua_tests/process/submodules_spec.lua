local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

describe("a submodule", function()
  local is_native = os.getenv("SUBJECT") ~= "file"

  for _, name in ipairs({ "cocos", "cocos.legacy", "cocos.quick", "ecs", "heap", "template" }) do
    it("changes no global and no library: " .. name, function()
      local output = lua(([[
        require "lua_tests.support.strict"
        require "fastclass"
        table.clear = print
        local function count() local n = 0 for _ in next, _G do n = n + 1 end return n end
        local before = count()
        require "fastclass.%s"
        print(count() - before, table.clear == print, table.new)]]):format(name))
      assert.equal("0\ttrue\tnil\n", output)
    end)

    it("is found in a host without the all-in-one searcher: " .. name, function()
      local program = "require 'fastclass' table.remove(package.searchers or package.loaders) "
        .. "print(type((require 'fastclass.%s')))"
      assert.equal("table\n", lua(program:format(name)))
    end)

    h.it_if(is_native, "Lua finds the single file only as fastclass", it, pending)(
      "can be required first: " .. name,
      function()
        assert.equal("table\n", lua(("print(type((require 'fastclass.%s')))"):format(name)))
      end
    )
  end

  -- The top folders of the internal modules that `code` has loaded.
  local function folders_loaded_by(code)
    return lua(code .. [[
      local h, folders = require "lua_tests.support.helpers", {}
      local _, loaded = h.upvalue(package.preload["fastclass " .. require("fastclass")._VERSION], "loaded")
      for name in pairs(loaded) do folders[name:match("^[^.]*")] = true end
      io.write(table.concat(h.sorted_keys(folders), " "))]])
  end

  local core_ending = h.is_luajit and " version vm" or " version"

  it("is not loaded by the core", function()
    assert.equal(
      "class engine init support" .. core_ending,
      folders_loaded_by('require("fastclass")(type)() ')
    )
  end)

  it("loads no other: the ECS", function()
    local code = 'local Type = require("fastclass")(type) require("fastclass.ecs").World():Spawn(Type()) '
    assert.equal("class ecs engine init support" .. core_ending, folders_loaded_by(code))
  end)

  it("runs a world on a host with no io, os or debug library", function()
    local output = lua([[
      io, os, debug = nil
      local Class = require "fastclass"
      local world = require("fastclass.ecs").World()
      local Type = Class(function(self, power) self.power = power end, nil, { power = function() end })
      Type.pool_limit = 8
      world:AddSystem({ Type }, function(_, component) print(component.power, component.scar) end)
      local entity = world:CreateEntity({})
      entity:AddComponent(Type, 1).scar = true
      entity:RemoveComponent(entity:GetComponent(Type))
      world:Update(1)
      entity:AddComponent(Type, 2)
      world:Update(1)]])
    assert.equal("2\tnil\n", output)
  end)
end)
