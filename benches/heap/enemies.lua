-- A game of the kind that is written for LÖVE: 5,000 enemies chase a player and shoot, with immutable vectors, and
-- with plain metatables for classes. Returns a function that plays 60 frames and gives a checksum.
local Vector = {}
Vector.__index = Vector

local function vector(x, y)
  return setmetatable({ x = x, y = y }, Vector)
end

function Vector.__add(a, b)
  return vector(a.x + b.x, a.y + b.y)
end

function Vector.__sub(a, b)
  return vector(a.x - b.x, a.y - b.y)
end

function Vector.__mul(a, factor)
  return vector(a.x * factor, a.y * factor)
end

function Vector:length()
  return math.sqrt(self.x * self.x + self.y * self.y)
end

local Enemy = {}
Enemy.__index = Enemy

local function new_enemy(serial)
  local position = vector(serial * 37 % 1000, serial * 91 % 700)
  local health = { current = 20 + serial % 40, max = 60 }
  return setmetatable(
    { position = position, velocity = vector(0, 0), health = health, reload = serial % 30 },
    Enemy
  )
end

function Enemy:update(dt, player, bullets)
  local offset = player - self.position
  self.velocity = self.velocity * 0.9 + offset * (8 / (offset:length() + 1))
  self.position = self.position + self.velocity * dt
  self.health.current, self.reload = self.health.current - 1, self.reload - 1
  if self.reload < 0 then
    self.reload = 30
    bullets[#bullets + 1] = { position = self.position, velocity = self.velocity * 4, frames = 20 }
  end
end

return function()
  local enemies, bullets, made = {}, {}, 5000
  for serial = 1, made do
    enemies[serial] = new_enemy(serial)
  end
  for frame = 1, 60 do
    local player, flying = vector(500 + frame, 350), {}
    for position, enemy in ipairs(enemies) do
      enemy:update(1 / 60, player, bullets)
      if enemy.health.current <= 0 then
        made = made + 1
        enemies[position] = new_enemy(made)
      end
    end
    for _, bullet in ipairs(bullets) do
      bullet.position, bullet.frames = bullet.position + bullet.velocity * (1 / 60), bullet.frames - 1
      flying[#flying + 1] = bullet.frames > 0 and bullet or nil
    end
    bullets = flying
  end
  return made + #bullets
end
