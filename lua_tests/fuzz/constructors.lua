-- Writes the source of random constructors, with branches, loops, helpers and calls of a base. On LuaJIT fastclass
-- reads their bytecode.
local h = require("lua_tests.support.helpers")

local constructors = {}

-- With at most four fields a table has at most one spare node, so class.lua keeps these items in order.
function constructors.add_items(self)
  local fields = 0
  for key in next, self do
    fields = fields + (type(key) == "string" and 1 or 0)
  end
  for item = 1, fields <= 4 and 3 or 0 do
    rawset(self, item, item)
  end
end

-- In these, @ stands for a field's name and $ for a block of further statements.
-- stylua: ignore
local STATEMENTS = {
  "self.@ = n", "self.@ = n", "self.@, self.@ = 1, n > 1", "self.@ = self.@ or {}", "self.@ = select('#', ...)",
  "if n == 1 then $ end", "if n > 1 then $ else $ end", "for _ = 2, n do $ end", "for _ in ipairs({ ... }) do $ end",
  "repeat if n == 2 then break end $ until true", "if n == 3 then return end",
  "add_items(self)", "do (function() add_items(self) end)() end", "self['computed' .. n] = n",
  "Base._ctor(self, n, ...)", "Base._ctor(self, 4 - n)", "if n == 2 then return Base._ctor(self, n) end",
}

local function random_block(m, length, depth)
  local statements = {}
  for position = 1, length do
    local statement = m:one_in(3) and m:pick(STATEMENTS) or STATEMENTS[m:random(4)]
    statements[position] = statement:gsub("[@$]", function(mark)
      return mark == "@" and "f" .. m:random(12) or random_block(m, depth < 2 and m:random(3) or 0, depth + 1)
    end)
  end
  return table.concat(statements, " ")
end

-- The constructor takes a number from 1 to 3, which picks its branches. It stores no nil.
function constructors.random(m, base)
  local source = "local Base, add_items = ... return function(self, n, ...) %s end"
  return h.evaluate(source:format(random_block(m, m:random(8), 0)), base, constructors.add_items)
end

return constructors
