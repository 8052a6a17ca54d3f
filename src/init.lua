-- The module that `require "fastclass"` returns.
local definition = require("class.definition")
local engine = require("engine")
local generations = require("class.generations")
local setters = require("class.setters")

local fastclass = {
  _VERSION = require("version"),
  engine = engine.name,
  Class = definition.for_generation(generations.named.current),
  ClassRegistry = definition.registry(),
  ReloadedClass = definition.ReloadedClass,
  HandleClassInstanceTracking = definition.HandleClassInstanceTracking,
  makereadonly = setters.makereadonly,
  addsetter = setters.addsetter,
  removesetter = setters.removesetter,
}
local Class = fastclass.Class

---@param options? { generation?: "current"|"older" }
---@return integer adopted
function fastclass.install(options)
  local adopted = require("class.install")(fastclass, options)
  fastclass.ClassRegistry, Class = definition.registry(), fastclass.Class
  return adopted
end

return setmetatable(fastclass, {
  __call = function(_, base, constructor, props)
    return Class(base, constructor, props)
  end,
})
