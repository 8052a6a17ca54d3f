-- The module that `require "fastclass.template"` returns.
local archetypes = require("template.archetypes")
local lifecycle = require("template.lifecycle")
local scripts = require("template.scripts")

return {
  archetype = function(script, name, overrides)
    return archetypes.define(scripts.resolve(script), name, overrides)
  end,
  destroy = lifecycle.destroy,
  edit = lifecycle.edit,
  load = require("template.files").load,
  reset = lifecycle.reset,
  spawn = lifecycle.spawner(function(script)
    return { __index = script, fastclass_has_identity = true }
  end),
}
