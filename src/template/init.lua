-- The module that `require "fastclass.template"` returns.
local lifecycle = require("template.lifecycle")

return {
  archetype = lifecycle.archetype,
  destroy = lifecycle.destroy,
  spawn = lifecycle.spawner(function(script)
    return script
  end),
}
