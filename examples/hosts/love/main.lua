-- LUA_CPATH='build/luajit/?.so' love examples/hosts/love
local Class = require("fastclass")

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
