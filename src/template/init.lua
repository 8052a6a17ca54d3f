-- The module that `require "fastclass.template"` returns.
local lifecycle = require("template.lifecycle")
local scripts = require("template.scripts")

return {
  archetype = lifecycle.archetype,
  destroy = lifecycle.destroy,
  edit = lifecycle.edit,
  load = scripts.load,
  reset = lifecycle.reset,
  spawn = lifecycle.spawner(function(script)
    return script
  end),
}
