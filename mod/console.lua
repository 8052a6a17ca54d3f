-- Printing to the game's console and log.

---@type fastclass.ModContext
local context = ...
local shortened = context.require("support.shortened")

local console = {
  ---How many lines the console shows. Earlier ones are only in the log.
  LINES = 20,
}

---@param text string
function console.say(text)
  -- The game cuts off a long message, so each line is printed by itself.
  for line in text:gmatch("[^\n]+") do
    print(line)
  end
end

---Writes to the log, and not to the console.
---@param text string
function console.log(text)
  local sim = rawget(context.GLOBAL, "TheSim")
  for line in (sim and text or ""):gmatch("[^\n]+") do
    sim:LuaPrint(line)
  end
end

---@param value any a name or the like, which a mod or a player has chosen
---@return string text on one line, and not too long
function console.text(value)
  local text = tostring(value):gsub("%c", " ")
  return #text > 120 and shortened(text, 117) .. "..." or text
end

---@param bytes number
---@return string
function console.size(bytes)
  if bytes >= 2 ^ 20 then
    return ("%.1f MB"):format(bytes / 2 ^ 20)
  end
  return ("%.0f KB"):format(math.max(bytes / 1024, 1))
end

return console
