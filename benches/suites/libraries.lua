-- Other class libraries against fastclass, each used as its own manual shows.
local suites = require("benches.suites")

local SOURCE = [[
  local library = ...
  local function init(self, x, y, z) self.x, self.y, self.z = x, y, z end
  %s
  -- Loading code leaves holes in the heap. Objects that fell into them would miss the cache more.
  collectgarbage()
  local padding, objects = {}, {}
  for i = 1, 5000 do padding[i] = { x = i, y = i, z = i } end
  for i = 1, 256 do objects[i] = Leaf(i, i, i) end
  return {
    { "construct", function()
      local kept = {}
      for _ = 1, 100 do for i = 1, 256 do kept[i] = Leaf(i, i, i) end end
      return kept[256].z
    end },
    { "method_call", function()
      local sum = 0
      for _ = 1, 400 do for i = 1, 256 do sum = sum + objects[i]:GetX() end end
      return sum
    end },
    { "is_a", function()
      local sum = 0
      for _ = 1, 100 do
        for i = 1, 256 do
          local o = objects[i]
          if %s and not %s then sum = sum + 1 end
        end
      end
      return sum
    end },
  }]]

-- `derive` is how a class comes from `base`, `constructor` the name of that method, and `is_a` how
-- `o` is tested against `wanted`.
local function dialect(derive, constructor, is_a)
  local definitions = ([[
    local function derive(base) return %s end
    local Root, Other = derive(), derive()
    function Root:GetX() return self.x end
    local Leaf = derive(derive(Root))
    Leaf.%s = init]]):format(derive, constructor)
  local source = SOURCE:format(definitions, (is_a:gsub("wanted", "Root")), (is_a:gsub("wanted", "Other")))
  return function(library)
    return suites.run(source, library)
  end
end

return {
  suites.library("fastclass", "fastclass", dialect("library.Class(base)", "_ctor", "o:is_a(wanted)")),
  suites.library("penlight", "pl.class", dialect("library(base)", "_init", "o:is_a(wanted)")),
  suites.library(
    "middleclass",
    "middleclass",
    dialect("library('C', base)", "initialize", "o:isInstanceOf(wanted)")
  ),
  suites.library("classic", "classic", dialect("(base or library):extend()", "new", "o:is(wanted)")),
  suites.library(
    "classy",
    "classy",
    dialect("base and library('C', base) or library('C')", "__init", "library.is_a(o, wanted)")
  ),
}
