-- The module that `require "fastclass"` returns.
local class = require("class.definition")
local engine = require("engine")
local host = require("support.host")
local setters = require("class.setters")

local setmetatable = host.setmetatable

local fastclass = {
  _VERSION = require("manifest").version,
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
  local adopted = require("class.install")(fastclass)
  fastclass.ClassRegistry = class.registry()
  return adopted
end

return setmetatable(fastclass, {
  __call = function(_, base, constructor, props)
    return class.Class(base, constructor, props)
  end,
})
