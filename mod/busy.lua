-- Lets only one command run at a time: a search would disturb a profile, and two searches need too much memory.

---@type fastclass.ModContext
local context = ...
local console = context.load("console")

local busy = {}

---@type string?
local running
---@type (fun())?
local revive

---@param command string
---@return boolean is_free if not, it has said why
function busy.is_free_for(command)
  if revive then
    revive()
  end
  if running then
    console.say(
      ("fastclass: %s has not begun, as %s is still running. Try again when that has printed."):format(
        command,
        running
      )
    )
  end
  return not running
end

---@param command? string nil when it has ended
---@param new_revive? fun() makes sure that the command goes on, in case the game has dropped its task
function busy.set(command, new_revive)
  running, revive = command, new_revive
end

return busy
