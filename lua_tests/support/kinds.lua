-- A small library of each kind of class, with the shape of the real one. LIBRARIES names a folder with clones of
-- middleclass, classic, hump and 30log, which then take the place of these. Penlight is used if it is installed.
--
-- Each kind has `define(name, constructor, parent)`, and `new(class, ...)` unless its classes are called.
local h = require("lua_tests.support.helpers")

local function real(path)
  local chunk = loadfile((os.getenv("LIBRARIES") or "") .. "/" .. path)
  return chunk and chunk()
end

-- In these libraries a class is its instances' metatable, and calling it runs the method `key`.
local function callable(class, key)
  class.__index = class
  return setmetatable(class, {
    __call = function(_, ...)
      local instance = setmetatable({}, class)
      instance[key](instance, ...)
      return instance
    end,
  })
end

local function copy_of(parent)
  local copy = {}
  for key, member in pairs(parent or {}) do
    copy[key] = member
  end
  return copy
end

local function new_with_dot(class, ...)
  return class.new(...)
end

local middleclass = real("middleclass/middleclass.lua") or require("lua_tests.model.middleclass")
local hump, log30 = real("hump/class.lua"), real("30log/30log.lua")
local has_penlight, penlight = pcall(require, "pl.class")
local Object = real("classic/classic.lua")
if not Object then
  Object = {}
  Object.__index = Object
  function Object:extend()
    local class = setmetatable({ super = self, __call = self.__call }, self)
    class.__index = class
    return class
  end
  function Object:__call(...)
    local instance = setmetatable({}, self)
    instance:new(...)
    return instance
  end
end

local kinds = {}

kinds.Class = {
  is_renewed = true,
  define = function(_, constructor, parent)
    return require("fastclass").Class(parent, constructor)
  end,
}

for _, module in ipairs({ "cocos", "cocos.legacy", "cocos.quick" }) do
  kinds[module] = {
    has_name = true,
    is_renewed = true,
    new = new_with_dot,
    define = function(name, constructor, parent)
      return rawset(h.part(module).class(name, parent), "ctor", constructor)
    end,
  }
end

kinds.middleclass = {
  has_name = true,
  is_renewed = true,
  define = function(name, constructor, parent)
    local class = middleclass(name, parent)
    class.initialize = constructor
    return class
  end,
}

kinds.MoonScript = {
  has_name = true,
  is_renewed = true,
  define = function(name, constructor, parent)
    local base = setmetatable({}, parent and parent.__base)
    local class = { __name = name, __init = constructor, __base = base, __parent = parent }
    base.__index, base.__class = base, class
    return setmetatable(class, {
      __index = base,
      __call = function(_, ...)
        local instance = setmetatable({}, base)
        class.__init(instance, ...)
        return instance
      end,
    })
  end,
}

kinds.classic = {
  define = function(_, constructor, parent)
    return rawset((parent or Object):extend(), "new", constructor)
  end,
}

kinds.hump = {
  define = function(_, constructor, parent)
    local class = { __includes = parent, init = constructor }
    return hump and hump(class) or callable(class, "init")
  end,
}

kinds.Penlight = {
  define = function(_, constructor, parent)
    local class = has_penlight and penlight(parent) or callable(copy_of(parent), "_init")
    class._base, class._init, class.is_a = parent, constructor, class.is_a or h.nothing
    return class
  end,
}

kinds["30log"] = {
  has_name = true,
  define = function(name, constructor, parent)
    local class = log30 and (parent and parent:extend(name) or log30(name))
    return rawset(class or callable({ name = name, super = parent }, "init"), "init", constructor)
  end,
}

-- Written by hand, these cannot be called.
for kind, metatable_for in pairs({
  ["its own __index"] = function(class)
    return rawset(class, "__index", class)
  end,
  ["a table of methods"] = function(class)
    return { __index = class }
  end,
}) do
  kinds[kind] = {
    is_by_hand = true,
    new = new_with_dot,
    define = function(_, constructor, parent)
      local class = setmetatable({}, parent and { __index = parent })
      local metatable = metatable_for(class)
      function class.new(...)
        local instance = setmetatable({}, metatable)
        constructor(instance, ...)
        return instance
      end
      return class
    end,
  }
end

return kinds
