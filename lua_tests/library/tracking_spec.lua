local h = require("lua_tests.support.helpers")
local fastclass = require("fastclass")
local tracking = require("fastclass.tracking")
local Class, nothing = fastclass.Class, h.nothing

local function construct(self)
  self.field = 1
end

local function make(class, count)
  local objects = {}
  for position = 1, count do
    objects[position] = class()
  end
  return objects
end

local function row_of(class, rows)
  for _, row in ipairs(rows or tracking.census()) do
    if row.class == class then
      return row
    end
  end
end

describe("tracking", function()
  before_each(tracking.start)
  after_each(tracking.stop)

  it("records between start and stop, for classes made before or after", function()
    tracking.stop()
    local Before = h.warmed(Class(construct, nil, { prop = nothing }))
    local kept = { make(Before, 3) }
    tracking.start()
    local After = Class(construct)
    kept[2], kept[3] = make(Before, 40), make(After, 50)
    tracking.stop()
    kept[4] = make(After, 7)
    assert.same({ 40, 50 }, { tracking.count(Before), tracking.count(After) })
    tracking.start()
    kept[5] = make(After, 1)
    assert.same({ 51, 5 }, { tracking.count(After), #kept })
  end)

  it("covers exactly that class, from before its constructor runs", function()
    local Base = Class(nothing)
    local Child = Class(Base, function(self)
      self.count = tracking.count(getmetatable(self))
    end)
    local child = Child()
    assert.same({ 0, 1 }, { tracking.count(Base), child.count })
    assert.equal(child, tracking.instances(Child)[1])
    assert.same({}, tracking.instances(Base))
  end)

  it("keeps neither instances nor classes alive", function()
    local watcher = setmetatable({}, { __mode = "k" })
    local Kept = Class(construct)
    coroutine.wrap(function()
      local Dropped
      Dropped = Class(function(self)
        self.class = Dropped
      end)
      make(Kept, 30)
      make(Dropped, 30)
      fastclass.ReloadedClass(Dropped)
      watcher[Dropped] = true
    end)()
    h.collect()
    assert.equal(0, tracking.count(Kept))
    assert.is_nil(next(watcher))
  end)

  it("takes a census, largest first, and finds the growth between two", function()
    local Few = Class(function() end)
    local Many = Class(function() end)
    local kept = { make(Few, 20), make(Many, 30) }
    local before = tracking.census()
    assert.equal(Many, before[1].class)
    assert.same({ "class", "count", "name", "source" }, h.sorted_keys(before[1]))
    assert.same({ "Few", 20 }, { before[2].name, before[2].count })
    assert.matches("tracking_spec.lua:%d+$", before[2].source)

    kept[2], kept[3] = nil, make(Few, 4)
    local growth = tracking.diff(before, tracking.census())
    assert.same({ 1, "Few", 4, 20 }, { #growth, growth[1].name, growth[1].count, #kept[1] })
    assert.equal(before[2].source, growth[1].source)
  end)

  it("reports rows as a table, with their text kept as text", function()
    local rows =
      { { name = "Spider", source = "a.lua:1", count = 123456 }, { name = "%s\n", source = "%d", count = 7 } }
    assert.equal(" count  class   source\n123456  Spider  a.lua:1\n     7  %s      %d", tracking.report(rows))
  end)

  it("says what it expected of an argument", function()
    assert.matches('no class is called "Helth"', h.error_of(tracking.count, "Helth"))
    assert.matches("expected a class or its name, got nil", h.error_of(tracking.instances))
    assert.matches("a later census", h.error_of(tracking.diff, {}))
    assert.matches("rows of census", h.error_of(tracking.report))
  end)

  it("takes a class by its name", function()
    local NamedOnce = Class(function() end)
    assert.equal(0, tracking.count("NamedOnce"))
    local object = NamedOnce()
    assert.same({ 1, true }, { tracking.count("NamedOnce"), tracking.instances("NamedOnce")[1] == object })
  end)

  it("counts no garbage that waits for its finalizer", function()
    local Sound = Class(function(self)
      self.handle = h.finalizable(function()
        return self
      end)
    end)
    coroutine.wrap(make)(Sound, 20)
    assert.is_nil(row_of(Sound))
  end)

  it("counts no garbage that finalizers hand on for several cycles", function()
    local function hand_on(object, times)
      h.finalizable(function()
        return times > 0 and hand_on(object, times - 1)
      end)
    end
    local Socket = Class(function(self)
      hand_on(self, 2)
    end)
    coroutine.wrap(make)(Socket, 9)
    assert.is_nil(row_of(Socket))
  end)

  it("shows no more rows than it is asked for", function()
    local rows = { { name = "A", source = "a", count = 2 }, { name = "B", source = "b", count = 1 } }
    assert.equal("count  class  source\n    2  A      a\nand 1 more", tracking.report(rows, 1))
    assert.equal(tracking.report(rows), tracking.report(rows, 2))
  end)

  it("lists instances in ClassTrackingTable, under the class's metatable", function()
    local Listed = Class(function() end)
    local object = Listed()
    local listed = rawget(_G, "ClassTrackingTable")[getmetatable(Listed)]
    assert.equal(row_of(Listed).name, listed[object])
    assert.equal("Listed", listed[Listed()])
  end)
end)

describe("the name of a class", function()
  local path = "build/name of a class.lua"

  local function row_for(source, chunk_name)
    if not chunk_name then
      local file = assert(io.open(path, "wb"))
      file:write(source)
      file:close()
    end
    local compile = rawget(_G, "loadstring") or load
    local class = assert(compile(source, chunk_name or "@" .. path:gsub("/", "\\")))(Class, fastclass)
    tracking.start()
    local object = class()
    tracking.stop()
    local row = row_of(getmetatable(object))
    os.remove(path)
    return row
  end

  it("is the variable that it was assigned to, with any separator or line ending", function()
    path = ("build/name %s.lua"):format(tostring({}):match("%x+$"))
    for _, definition in ipairs({
      "local Health = Class(function(self) self.x = type(1) end)",
      "local Health=Class(function()\n end)",
      "local Other = Class(print)\nlocal Health = Class(Other,\n  function()\n  end)",
      "local Health =\n  Class(function() end)",
      "-- local Old = Class(\nlocal Health = Class(function() end) -- New = Class()",
      "local Health = Class({})",
      "local Health = fastclass(function() end)",
      "local Health = fastclass({})",
    }) do
      for _, ending in ipairs({ "\n", "\r\n", "\r" }) do
        local source = ("local Class, fastclass = ...\n\n%s\nreturn Health")
          :format(definition)
          :gsub("\n", ending)
        assert.equal("Health", row_for(source).name)
      end
    end
  end)

  it("is found in a chunk that was loaded from a string", function()
    local source = "local Class = ...\nlocal Hunger = Class(function() end) return Hunger"
    assert.equal("Hunger", row_for(source, source).name)
  end)

  it("is the file and line where there is no source or no variable", function()
    local source = "local Class = ...\nlocal Health = Class(function() end) return Health"
    assert.equal("gone/health.lua:2", row_for(source, "@gone/health.lua").name)
    assert.equal("console:2", row_for(source, "=console").name)
    assert.matches(
      "%.lua:2$",
      row_for("local Class = ...\nreturn (Class(function(self) self.x = type(1) end))").name
    )
  end)
end)
