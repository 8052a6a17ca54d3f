-- Lets only one command run at a time, and sees to it that each ends. A search would disturb a profile, and two
-- searches need too much memory. `c_watch()` is the exception: it rests while another command runs.

---@type fastclass.ModContext
local context = ...
local console, safely = context.load("console"), context.safely

---A command that has done nothing for this many seconds of real time gives way to the next.
local SECONDS_WITHOUT_PROGRESS = 5

---@class fastclass.Command
---@field name string
---@field clean_up fun() takes away all that it has put into the game; it may be called twice
---@field report? fun(reason: string) prints what it has so far
---@field revive? fun() schedules it again, in case the game has dropped its task
---@field resume? fun() for the watch, undoes `clean_up`
---@field last_progress? number

local busy = {}

---@type fastclass.Command?, fastclass.Command?
local running, watch

---@param command fastclass.Command
function busy.note_progress(command)
  command.last_progress = os.time()
end

---@param command fastclass.Command
function busy.begin(command)
  busy.note_progress(command)
  if command.resume then
    watch = command
    if not running then
      command.resume()
    end
    return
  end
  running = command
  if watch then
    watch.clean_up()
  end
end

---@param command fastclass.Command
---@return boolean was_running
function busy.finish(command)
  local was_running = command == running or command == watch
  command.clean_up()
  if command == watch then
    watch = nil
  elseif command == running then
    running = nil
    if watch then
      watch.resume()
    end
  end
  return was_running
end

---@param command fastclass.Command
---@param reason string
function busy.stop(command, reason)
  if not busy.finish(command) then
    return
  elseif command.report then
    command.report(reason)
  else
    console.say(("fastclass: %s has ended without a report, as %s"):format(command.name, reason))
  end
end

---@param name string
---@param problem any
local function say_failure(name, problem)
  console.say(
    ("fastclass: %s failed, and has ended. The game is not affected: %s"):format(name, tostring(problem))
  )
end

---Ends a command after an error of ours.
---@param command fastclass.Command
---@param problem any
function busy.fail(command, problem)
  safely(busy.finish, command)
  safely(say_failure, command.name, problem)
end

---Does some of a command's work, for a caller that is the game.
---@param command fastclass.Command
---@param work function
---@param ... any
function busy.run(command, work, ...)
  local succeeded, problem = safely(work, ...)
  if not succeeded then
    busy.fail(command, problem)
  end
end

---@param name string
---@param start function
---@return function command for the console, which raises no error
function busy.guarded(name, start)
  return function(...)
    local earlier, earlier_watch = running, watch
    local succeeded, problem = safely(start, ...)
    local begun = running ~= earlier and running or watch ~= earlier_watch and watch
    if not succeeded then
      busy.fail(begun or { name = name, clean_up = function() end }, problem)
    end
  end
end

---If another command is running, this prints a line to say so.
---@param name string
---@return boolean is_free
function busy.is_free_for(name)
  if running and os.time() - running.last_progress >= SECONDS_WITHOUT_PROGRESS then
    busy.stop(running, "it got no ticks")
  elseif running and running.revive then
    running.revive()
  end
  if running then
    local form =
      "fastclass: %s has not begun, as %s is still running. Wait for its report, or end it with c_stop()."
    console.say(form:format(name, running.name))
  end
  return not running
end

---@param reason string
function busy.stop_watch(reason)
  if watch then
    busy.stop(watch, reason)
  end
end

---Ends whatever runs.
function busy.stop_all()
  if not (running or watch) then
    console.say("fastclass: no command is running")
  end
  busy.stop_watch("it was stopped")
  if running then
    busy.stop(running, "it was stopped")
  end
end

return busy
