local lua = require("lua_tests.support.process").lua
local read = require("lua_tests.support.originals").read

-- Lua 5.3 and later print a whole float with ".0".
local function words_of(text)
  return (text:gsub("%.0%f[%s]", ""):gsub("[ \t]+", " "))
end

-- middleclass is not part of this project. LIBRARIES names a folder that has it, as for the benchmarks.
local MIDDLECLASS = (os.getenv("LIBRARIES") or "") .. "/middleclass/middleclass.lua"
local PRELUDE = ([[
  package.preload.middleclass = loadfile(%q) or loadfile("lua_tests/model/middleclass.lua") ]]):format(
  MIDDLECLASS
)

describe("the examples print what follows their arrows", function()
  for page in ("README docs/guide docs/tracking docs/cocos docs/template docs/ecs"):gmatch("%S+") do
    it("in " .. page, function()
      local examples = 0
      for example in read(page .. ".md"):gmatch("```lua\n(.-)```") do
        local expected = {}
        for line in example:gmatch("%-%-> ([^\n]*\n)") do
          expected[#expected + 1] = line
        end
        examples = examples + 1
        assert.equal(words_of(table.concat(expected)), words_of(lua(PRELUDE .. example)))
      end
      assert.is_true(examples > 0)
    end)
  end
end)
