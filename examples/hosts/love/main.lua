-- Pack this folder as game.love, put the library for LuaJIT beside that file, and run `love game.love`.
-- A library cannot be loaded from inside the archive, so Lua is told to look beside it.
local extension = package.config:sub(1, 1) == "\\" and "dll" or "so"
package.cpath = ("%s/?.%s;%s"):format(love.filesystem.getSourceBaseDirectory(), extension, package.cpath)

local Class = require("fastclass")
assert(require("fastclass.heap").enable())

local function on_height(_, height)
  if height <= 0 then
    print("LÖVE: the ball has landed, with the " .. Class.engine .. " engine")
    love.event.quit()
  end
end

local Ball = Class(function(self, height)
  self.height = height
end, nil, { height = on_height })

local ball = Ball(30)

function love.update()
  ball.height = ball.height - 1
end
