-- Lets only one command run at a time: a search would disturb a profile, and two searches need too much memory.

---@type fastclass.ModContext
local context = ...
local console = context.load("console")

local busy = {}

---The command that is running.
---@type string?
local running
---Schedules the running command again, in case the game has dropped its task.
---@type (fun())?
local revive

---If another command is running, this prints a line to say so.
---@param command string
---@return boolean is_free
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

---@param command? string the command that starts, or nil when it has ended
---@param new_revive? fun() see `revive`
function busy.set(command, new_revive)
  running, revive = command, new_revive
end

return busy
