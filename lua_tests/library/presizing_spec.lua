local h = require("lua_tests.support.helpers")
local Class = require("fastclass").Class
local OriginalClass = require("lua_tests.support.originals").class().Class

local function fill(self, count)
  for field = 1, count do
    self["field" .. field] = field
  end
  self.unset, self.prop = nil, 1
end

-- Counts what dropping the instances frees. Making them also grows the class, and LuaJIT's compiler
-- buffers by an amount that differs from run to run.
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

describe("learning the shape of instances", function()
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
    for large_one = 1, 30 do
      local ours = bytes_per_instance(Class, nil, 2, function(class)
        for position = 1, large_one do
          class(position == large_one and 100 or 2)
        end
      end)
      assert.is_true(ours <= theirs + SLACK)
    end
  end)

  it("follows instances that become smaller, within two of the longest gaps between samples #slow", function()
    local theirs = bytes_per_instance(OriginalClass, nil, 2, h.nothing)
    for _, large_ones in ipairs({ 2, 10, 30000 }) do
      local ours = bytes_per_instance(Class, nil, 2, function(class)
        for position = 1, large_ones + 2 * 4293 + 2 do
          class(position <= large_ones and 5 or 2)
        end
      end)
      assert.is_true(ours <= theirs + SLACK)
    end
  end)

  it("wastes a bounded amount on small instances that follow large ones #slow", function()
    for _, large in ipairs({ 7, 15, 60 }) do
      local function kept_by(define)
        local class = define(fill)
        for _ = 1, 9000 do
          class(large)
        end
        return h.bytes_kept(function()
          local objects = {}
          for position = 1, 20000 do
            objects[position] = class(0)
          end
          return objects
        end)
      end
      assert.is_true(kept_by(Class) - kept_by(OriginalClass) < 1100000)
    end
  end)

  it("keeps a class under one and a half times the memory of class.lua's #slow", function()
    local function kept_by(define)
      return h.bytes_kept(function()
        local classes = {}
        for position = 1, 1000 do
          classes[position] = define(fill, nil, position % 2 == 0 and { prop = h.nothing } or nil)
          for _ = 1, 40 do
            classes[position](position % 8)
          end
        end
        return classes
      end)
    end
    local ratio = kept_by(Class) / kept_by(OriginalClass)
    assert(ratio < 1.5, ratio)
  end)

  it("takes field and prop names as text", function()
    local names =
      { '"]=error("injected"),["', "]]", "\\", "a\nb", "\r", "\0001", "%s%1", "end", "\255", ("x"):rep(300) }
    local props = {}
    for _, name in ipairs(names) do
      props[name .. "p"] = print
    end
    local class = Class(function(self)
      for _, name in ipairs(names) do
        self[name] = name
      end
    end, nil, props)
    local object = h.warmed(class)()
    assert.same(h.sorted_keys(props), h.sorted_keys(object._))
    assert.equal(#names + 1, #h.sorted_keys(object))
  end)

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
      local class = h.warmed(Class(fill), 3)
      require("fastclass").ReloadedClass(class)
      watcher[class] = true
    end
    coroutine.wrap(define_and_forget)()
    h.collect()
    assert.is_nil(next(watcher))
  end)
end)
