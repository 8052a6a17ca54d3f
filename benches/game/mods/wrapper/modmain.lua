-- Wraps the method under which all brains run, and adds nothing to it.
local update = GLOBAL.BrainManager.Update

function GLOBAL.BrainManager.Update(...)
  update(...)
end
