local h = require("lua_tests.support.helpers")
local Class = require("fastclass").Class
local OriginalClass = require("lua_tests.support.originals").class().Class

local function fill(self, count)
  for field = 1, count do
    self["field" .. field] = field
  end
  self.unset, self.prop = nil, 1
end

-- Counts what dropping the instances frees. Making them also grows the class.
local function bytes_per_instance(define, props, count, prepare)
  local class, objects = define(fill, nil, props), {}
  prepare(class)
  for position = 1, 2000 do
    objects[position] = class(count)
  end
  local freed = -h.bytes_kept(function()
    for position = 1, #objects do
      objects[position] = false
    end
    return class
  end)
  assert(freed >= 32 * 2000, "the instances were not freed")
  return freed / 2000
end

-- The VM's own tables shrink and grow by less than this, spread over the instances.
local SLACK = 1

describe("presizing instances", function()
  it("never makes them larger than class.lua does #slow", function()
    for _, props in ipairs({ false, { prop = h.nothing }, { a = print, b = print, prop = h.nothing } }) do
      for _, count in ipairs({ 0, 1, 2, 3, 6, 7, 8, 15, 16, 17 }) do
        local theirs = bytes_per_instance(OriginalClass, props or nil, count, h.nothing)
        local ours = bytes_per_instance(Class, props or nil, count, h.nothing)
        assert(ours <= theirs + SLACK, ("%d fields: %.0f bytes against %.0f"):format(count, ours, theirs))
      end
    end
  end)

  it("is not inflated by one large instance, wherever it comes #slow", function()
    local theirs = bytes_per_instance(OriginalClass, nil, 2, h.nothing)
    for large_one = 1, 32 do
      local ours = bytes_per_instance(Class, nil, 2, function(class)
        for position = 1, large_one do
          class(position == large_one and 100 or 2)
        end
        class(2) -- The one misfit.
      end)
      assert.is_true(ours <= theirs + SLACK)
    end
  end)

  it("follows instances that become smaller at once #slow", function()
    local theirs = bytes_per_instance(OriginalClass, nil, 2, h.nothing)
    for _, large_ones in ipairs({ 40, 600, 30000 }) do
      local ours = bytes_per_instance(Class, nil, 2, function(class)
        for _ = 1, large_ones do
          class(12)
        end
      end)
      assert.is_true(ours <= theirs + SLACK)
    end
  end)

  it("gives rare small instances no large tables #slow", function()
    local function bytes_each(define, rarity)
      local class, small = define(fill), {}
      for position = 1, 40 * rarity do
        small[#small + 1] = position % rarity == 0 and class(1) or class(20) and nil
      end
      return -h.bytes_kept(function()
        for position = 1, #small do
          small[position] = false
        end
        return class
      end) / 40
    end
    for _, rarity in ipairs({ 50, 700 }) do
      assert.is_true(bytes_each(Class, rarity) < 1.5 * bytes_each(OriginalClass, rarity))
    end
  end)

  local it_if_presizing = h.it_if(h.presizes(), "only the direct engine has key templates", it, pending)

  it_if_presizing("takes no key whose value was set to nil", function()
    local class = h.warmed(Class(function(self)
      self.kept, self.passing = 1, 2
      self.passing = nil
    end))
    assert.same({ kept = true }, h.key_template(class))
  end)

  it_if_presizing("follows instances that become larger", function()
    local class = h.warmed(Class(fill), 1)
    for _ = 1, 600 do
      class(3)
    end
    assert.is_true(h.key_template(class).field3)
  end)

  it_if_presizing("keeps to the size of a misfit, however rare small instances are", function()
    local class = h.warmed(Class(fill), 12)
    class(2)
    for _ = 1, 600 do
      class(12)
    end
    assert.same({ "field1", "field2", "prop" }, h.sorted_keys(h.key_template(class)))
  end)

  it_if_presizing("takes the smallest of a series of samples", function()
    local class = Class(fill)
    for position = 1, 600 do
      class(position % 5 == 0 and 3 or 12)
    end
    assert.same({ true }, { h.key_template(class).field3, h.key_template(class).field4 })
  end)

  it("runs no __len, and leaves an instance that its constructor gave another metatable", function()
    local other = { __len = error, __index = error, __newindex = error }
    local class = h.warmed(
      Class(function(self, count)
        fill(self, count)
        setmetatable(self, other)
      end),
      9
    )
    assert.same({ "field1", "prop" }, h.sorted_keys(class(1)))
  end)

  it(
    "keeps a class under 1.5 times the memory of class.lua's, and under twice with its key template #slow",
    function()
      local function kept_by(define, instances)
        return h.bytes_kept(function()
          local classes = {}
          for position = 1, 1000 do
            classes[position] = define(fill, nil, position % 2 == 0 and { prop = h.nothing } or nil)
            for _ = 1, instances do
              classes[position](position % 8)
            end
          end
          return classes
        end)
      end
      for instances, limit in pairs({ [2] = 1.5, [40] = 2 }) do
        local ratio = kept_by(Class, instances) / kept_by(OriginalClass, instances)
        assert(ratio < limit, ratio)
      end
    end
  )

  it("copes with hundreds of fields and props #slow", function()
    for _, count in ipairs({ 64, 65, 300 }) do
      local props = {}
      for prop = 1, count do
        props["prop" .. prop] = print
      end
      local object = h.warmed(Class(fill, nil, props), 300)(300)
      assert.same({ count, 302 }, { #h.sorted_keys(object._), #h.sorted_keys(object) })
    end
  end)

  it("does not keep a class alive", function()
    local watcher = setmetatable({}, { __mode = "k" })
    local function define_and_forget()
      watcher[h.warmed(Class(fill), 3)] = true
    end
    coroutine.wrap(define_and_forget)()
    h.collect()
    assert.is_nil(next(watcher))
  end)
end)
