local lua = require("lua_tests.support.process").lua

describe("require", function()
  it("touches no global, even under strict.lua", function()
    assert.equal(
      "ok\n",
      lua([[
      local before = {}
      for name, value in pairs(_G) do before[name] = value end
      require "lua_tests.support.strict"
      local fastclass = require "fastclass"
      local class = fastclass(function(self) self.a = 1 end, nil, {})
      for _ = 1, 50 do class() end
      for name, value in pairs(_G) do assert(before[name] == value, name) end
      print "ok"
    ]])
    )
  end)
end)

describe("the registry", function()
  -- The method of the base mentions the child, so the child's entry leads back to its own key.
  local DEFINE = [[
    local fastclass, h = require "fastclass", require "lua_tests.support.helpers"
    local function define()
      local Base, Child = fastclass(h.nothing), nil
      function Base.NewChild() return Child() end
      Child = fastclass(Base, function(self) self.a = Child end)
      return Child
    end
    local function count()
      h.collect()
      return #h.sorted_keys(fastclass.ClassRegistry)
    end
    local kept = define()
    coroutine.wrap(function() for _ = 1, 10 do define()() end end)() ]]

  it("keeps no class alive without install, and has the entries of those that live", function()
    local program = "print(count(), fastclass.ClassRegistry[kept].NewChild == kept.NewChild)"
    assert.equal("2\ttrue\n", lua(DEFINE .. program))
  end)

  it("is a plain table of plain entries after install, and keeps every class", function()
    local program = [[
      count()
      fastclass.install()
      local late = define()
      print(getmetatable(ClassRegistry), getmetatable(ClassRegistry[kept]), getmetatable(ClassRegistry[late]))
      kept, late = nil
      print(count())]]
    assert.equal("nil\tnil\tnil\n4\n", lua(DEFINE .. program))
  end)
end)

describe("install", function()
  it("sets the globals that class.lua sets, and makes require 'class' a no-op", function()
    assert.equal(
      "0\n",
      lua([[
      local original = require("lua_tests.support.originals").class()
      package.preload.class = error
      local fastclass = require "fastclass"
      print(fastclass.install())
      require "class"
      for name in pairs(original) do assert(rawget(_G, name) ~= nil, name) end
      for name, value in pairs(_G) do assert(value == original[name] or value == fastclass[name], name) end
    ]])
    )
  end)

  it("works under strict.lua, inside a function, and twice", function()
    assert.equal(
      "0\t0\ttrue\n",
      lua([[
      require "lua_tests.support.strict"
      local function run()
        local fastclass = require "fastclass"
        local first = fastclass.install()
        local class = Class(function() end)
        print(first, fastclass.install(), ClassRegistry[class] ~= nil)
        addsetter = nil
        assert(addsetter == nil)
        addsetter = print
      end
      run()
    ]])
    )
  end)

  it("keeps classes made before it, and follows a ClassRegistry that is replaced", function()
    assert.equal(
      "true\ttrue\n",
      lua([[
      local fastclass = require "fastclass"
      local early = fastclass(print)
      fastclass.install()
      local kept = ClassRegistry[early] ~= nil
      ClassRegistry = {}
      local late = Class(print)
      print(kept, ClassRegistry[late] ~= nil)
    ]])
    )
  end)
end)
