-- Builds that meet a VM they were not made for. scripts/test/odd_hosts.sh makes the odd ones.
local process = require("lua_tests.support.process")
local lua = process.lua

local LOAD = [[
  local loaded, fastclass = pcall(require, "fastclass")
  if not loaded then return print(fastclass) end
  local class = fastclass(function(self, x) self.x = x end, nil, { x = function() end })
  for round = 1, 100 do assert(class(round).x == round) end
  print(fastclass.engine)
]]

local function load_in(interpreter, version, engine)
  local library = ("build/lua%s/?.so"):format((version:gsub("%.", "")))
  return lua(LOAD, { LUA = interpreter, LUA_CPATH = library, FASTCLASS_ENGINE = engine or "" })
end

local VERSIONS = process.words("STOCK_LUAS")

-- Like `it`, for a spec that needs a host of that version, which LUAS may have left out.
local function it_on(host, name, body)
  if table.concat(VERSIONS, " "):find(host:sub(1, 3), 1, true) then
    it(name, body)
  end
end

describe("on a Lua with another layout, fastclass", function()
  local hosts = { "5.1-header-field", "5.1-state-field", "5.3-string-field", "5.4-call-field", "5.4-colours" }
  for host in ("5.4-equal-strings 5.1-equal-keys 5.5-string-id 5.3-table-flag 5.1-last-type"):gmatch("%S+") do
    hosts[#hosts + 1] = host
  end
  for _, version in ipairs(VERSIONS) do
    hosts[#hosts + 1] = version .. "-table-field"
  end
  for _, host in ipairs(hosts) do
    it_on(host, "falls back on the lua engine: " .. host, function()
      assert.equal("lua\n", load_in(".tools/odd/" .. host, host:sub(1, 3)))
      assert.matches(
        "cannot run here; the choices are: lua\n$",
        load_in(".tools/odd/" .. host, host:sub(1, 3), "direct")
      )
    end)
  end

  for _, version in ipairs({ "5.1", "5.4" }) do
    it_on(version, "refuses 32-bit numbers: " .. version, function()
      assert.matches("incompatible numeric types\n$", load_in(".tools/odd/" .. version .. "-32bits", version))
    end)
  end

  for host, cause in pairs({
    ["5.2-small-stack"] = "LUAI_MAXSTACK",
    ["5.4-large-stack"] = "LUAI_MAXSTACK",
    ["5.4-vector-type"] = "other type codes",
  }) do
    it_on(host, "names the cause: " .. host, function()
      assert.matches(cause .. ".*fastclass.lua can\n$", load_in(".tools/odd/" .. host, host:sub(1, 3)))
    end)
  end

  for _, version in ipairs(VERSIONS) do
    it("names any function that the host does not export: " .. version, function()
      local folder, count = ".tools/odd/" .. version .. "-lacking/", 0
      for name in io.lines(folder .. "names") do
        local expected = "fastclass needs the function " .. name .. ", which this host does not export\n"
        assert.equal(expected, load_in(folder .. name, version))
        count = count + 1
      end
      assert.is_true(count > 5)
    end)
  end
end)

describe("on Lua 5.5, iskindof", function()
  it_on("5.5", "takes an external string for the name that it spells", function()
    local program = [[
      local cocos, external = require("fastclass.cocos"), require("host").external_string
      local Actor, Hero = cocos.class(external()), cocos.class("Actor")
      print(cocos.iskindof(cocos.class("Child", Actor).new(), "Actor"), cocos.iskindof(Hero.new(), external()))]]
    assert.equal(
      "true\ttrue\n",
      lua(program, { LUA = ".tools/odd/5.5-counting", LUA_CPATH = "build/lua55/?.so" })
    )
  end)
end)

describe("a build", function()
  for _, built in ipairs(VERSIONS) do
    it("for " .. built .. " names the feature that another Lua needs", function()
      for _, host in ipairs(process.words("INTERPRETERS")) do
        local version = host:match("5%.%d") or "5.1"
        local expected = ("^fastclass was built for Lua %s.* the cargo feature lua%s\n$"):format(
          built,
          (version:gsub("%.", ""))
        )
        if version == built then
          expected = host:find("jit") and "^lua\n$" or "^direct\n$"
        end
        assert.matches(expected, load_in(host, built))
      end
    end)
  end
end)
