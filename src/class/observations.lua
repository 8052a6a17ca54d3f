-- Uses an implementation of class.lua and notes what it does. `adopt.lua` compares two lists of such notes.
local keys_of = require("support.probing").keys_of

---Calls `note(aspect, ...)` with each observation. The classes that it makes stay in the registry.
---@param api table<string, any> `Class`, `ClassRegistry` and the setter helpers
---@param note fastclass.Note
return function(api, note)
  local function construct(self, value)
    self.field = value
  end
  local function setter(self, new, old)
    note("a setter sees", self.prop, new, old)
  end

  local Child = api.Class(api.Class(construct), construct, { prop = setter })
  local object = Child(1)
  note("an instance with props has the fields", keys_of(object))
  note("an instance's `_` has the slots", keys_of(rawget(object, "_")))
  note("a slot has the items", keys_of(object._.prop))

  local Base = api.Class(construct)
  note("a class has the keys", keys_of(Base), keys_of(Child), keys_of(api.Class(Base)))
  note("a class's metatable has the keys", keys_of(getmetatable(Base)))
  note("a class is wired", Base._ctor == construct, Base.__index == Base, getmetatable(Base()) == Base)
  note("a plain instance has the fields", keys_of(Base(1)))
  note("ClassRegistry holds", keys_of(api.ClassRegistry[Child]))

  object.prop = 1
  object.prop = 1
  note("reads give", object.prop, object.field, object.absent, object.is_a == Child.is_a)
  note("is_a gives", object:is_a(Child._base), object:is_a(Base), Child:is_a(Child._base), object:is_a(nil))
  if Child.is_class then
    note("is_class gives", Child:is_class(), object:is_class())
  end
  if Child.is_instance then
    note(
      "is_instance gives",
      Child.is_instance(object),
      Child._base.is_instance(object),
      Child.is_instance(1)
    )
  end
  if object._._ then
    note("the slot `_` gives", keys_of(object._._), object._._[2](object, 1), keys_of(object))
  end

  api.addsetter(object, "field", setter)
  object.field = 2
  api.removesetter(object, "field")
  api.makereadonly(object, "prop")
  note(
    "the setter helpers give",
    keys_of(object),
    keys_of(object._),
    pcall(Child.__newindex, object, "prop", 2) and 1,
    object.prop
  )
end
