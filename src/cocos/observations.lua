-- Uses a cocos2d-x `class` function and notes what it does. Many games have added to theirs, such as a singleton for
-- each class, or a call of every ancestor's constructor. `install.lua` finds that by comparing two lists of such notes.
local host = require("support.host")
local keys_of = require("support.probing").keys_of

---@param class function
---@param note fastclass.Note
return function(class, note)
  local function define(name, ...)
    local made = class(name, ...)
    note("a class has the keys", keys_of(made), "and its metatable", keys_of(getmetatable(made)))
    note("the global of a class's name is", type(rawget(host.globals, name)))
    function made.ctor(_, ...)
      note("new calls the ctor of", name, ...)
    end
    return made
  end

  local function construct(made)
    local instance = made.new("with", "arguments")
    note("new returns an instance with the keys", keys_of(instance))
    note("an instance's metatable has the keys", keys_of(getmetatable(instance)))
    note("a class that has had an instance has the keys", keys_of(made))
  end

  local Base = define("FastclassProbe")
  local Child = define("FastclassProbeChild", Base)
  construct(Base)
  construct(define("FastclassProbeGrandchild", Child))
  construct(define("FastclassProbeMixed", Child, define("FastclassProbeMixin")))
  local Native = define("FastclassProbeNative", function()
    return {}
  end)
  construct(Native)
  construct(define("FastclassProbeNativeChild", Native))

  -- A `new` that calls some further method if there is one, such as `init`, first has to look for it.
  local wanted = {}
  local function note_look_up(_, key)
    wanted[key] = type(key) == "string" and key:find("^%a") or nil
  end
  define("FastclassProbeWatched", setmetatable({ ctor = Base.ctor }, { __index = note_look_up })).new()
  note("new looks for the further members", keys_of(wanted))
end
