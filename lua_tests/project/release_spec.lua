local read = require("lua_tests.support.originals").read
local shell = require("lua_tests.support.process").shell

describe("the version in Cargo.toml", function()
  local version = read("Cargo.toml"):match('\nversion = "(.-)"')
  local rockspec = ("fastclass-%s-1.rockspec"):format(version)

  it("is that of the one rockspec beside the dev one, which differs in nothing else", function()
    assert.equal(rockspec .. "\nfastclass-dev-1.rockspec\n", shell("ls rockspec"))
    local dev = read("rockspec/fastclass-dev-1.rockspec")
    assert.equal(dev:gsub('"dev%-1"', '"' .. version .. '-1"'), read("rockspec/" .. rockspec))
  end)

  it("is that of the package for Rust hosts", function()
    assert.equal(version, read("rust/Cargo.toml"):match('\nversion = "(.-)"'))
  end)

  it("is that of the mod's folders and of the changelog's newest release", function()
    for _, folder in ipairs({ "fastclass", "fastclass-client" }) do
      assert.equal(version, read("build/mods/" .. folder .. "/modinfo.lua"):match('\nversion = "(.-)"'))
    end
    assert.equal(version, read("CHANGELOG.md"):match("\n## (%d%S+)"))
  end)

  it("is not repeated in the manual", function()
    assert.equal("exit status 1\n", shell("grep -lF " .. version .. " README.md docs/*.md"))
  end)
end)
