-- The module that `require "fastclass"` returns.
local class = require("fastclass.class")
local engine = require("fastclass.engine")
local setters = require("fastclass.setters")

local fastclass = {
  _VERSION = "0.1.0",
  engine = engine.name,
  Class = class.Class,
  ClassRegistry = class.registry(),
  ReloadedClass = class.ReloadedClass,
  HandleClassInstanceTracking = class.HandleClassInstanceTracking,
  makereadonly = setters.makereadonly,
  addsetter = setters.addsetter,
  removesetter = setters.removesetter,
}

---@return integer adopted
function fastclass.install()
  local adopted = require("fastclass.install")(fastclass)
  fastclass.ClassRegistry = class.registry()
  return adopted
end

return setmetatable(fastclass, {
  __call = function(_, base, constructor, props)
    return class.Class(base, constructor, props)
  end,
})
