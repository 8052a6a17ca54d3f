-- The engine's side of entities: position, movement, animation, tags and search.
local stubs = require("benches.game.stubs")
local const, yes, zero, floor = stubs.const, stubs.yes, stubs.zero, math.floor

local DT, CELL, ANIMATION_FRAMES = 1 / 30, 16, 20

local entities = { DT = DT, tick = 0, all = {} }
local moving, animations_due, grid = {}, {}, {}

local function append(lists, key, item)
  local list = lists[key] or {}
  lists[key], list[#list + 1] = list, item
end

local function place(entity, x, y, z)
  entity.x, entity.y, entity.z = x, y, z
  local cell = not entity.parent and not entity.dead and floor(x / CELL) * 4096 + floor(z / CELL) or nil
  if cell == entity.cell then
    return
  end
  local neighbours = grid[entity.cell]
  for position = 1, neighbours and #neighbours or 0 do
    if neighbours[position] == entity then
      table.remove(neighbours, position)
      break
    end
  end
  if cell then
    append(grid, cell, entity)
  end
  entity.cell = cell
end

local function world_position(part)
  local entity = part.owner
  while entity.parent do
    entity = entity.parent
  end
  return entity.x, entity.y, entity.z
end

local function set_position(part, x, y, z)
  place(part.owner, x, y, z)
end

local function play(part, name, loop)
  part.animation, part.due = name, nil
  if not loop then
    part.due = entities.tick + ANIMATION_FRAMES
    append(animations_due, part.due, part)
  end
end

local function set_speed(part, speed)
  part.speed = speed
  if not part.listed then
    part.listed, moving[#moving + 1] = true, part
  end
end

-- stylua: ignore
local PARTS = {
  Transform = {
    GetWorldPosition = world_position, GetLocalPosition = world_position, SetPosition = set_position,
    GetScale = const(1, 1, 1), GetFacing = zero,
    GetRotation = function(part) return part.owner.rotation end,
    SetRotation = function(part, rotation) part.owner.rotation = rotation end,
  },
  Physics = {
    Teleport = set_position, SetMotorVel = set_speed, SetMotorVelOverride = set_speed,
    Stop = function(part) part.speed = 0 end,
    GetMotorSpeed = function(part) return part.speed or 0 end,
    GetMotorVel = function(part) return part.speed or 0, 0, 0 end,
    GetVelocity = const(0, 0, 0), GetRadius = const(0.5), GetMass = const(1), IsActive = yes,
    GetCollisionMask = zero, GetCollisionGroup = zero,
  },
  AnimState = {
    PlayAnimation = play,
    PushAnimation = function(part, name, loop) if not part.due then play(part, name, loop ~= false) end end,
    AnimDone = function(part) return part.due ~= nil and entities.tick >= part.due end,
    IsCurrentAnimation = function(part, name) return part.animation == name end,
    GetCurrentAnimationLength = const(ANIMATION_FRAMES * DT), GetCurrentAnimationTime = zero,
    GetCurrentAnimationNumFrames = const(ANIMATION_FRAMES), GetCurrentAnimationFrame = zero,
    GetMultColour = const(1, 1, 1, 1), GetAddColour = const(0, 0, 0, 0),
    GetBuild = const("build"), GetSkinBuild = const(""),
  },
  LightWatcher = { IsInLight = yes, GetLightValue = const(1), GetTimeInLight = const(1), GetTimeInDark = zero },
  Light = { GetRadius = const(1), GetCalculatedRadius = const(1) },
  Network = { GetPlayerAge = zero, GetUserID = const("KU_x"), GetClientName = const("name") },
  TextWidget = { GetRegionSize = const(10, 10), GetString = const("") },
  ImageWidget = { GetSize = const(10, 10) },
  UITransform = { GetScale = const(1, 1, 1), GetLocalPosition = const(0, 0, 0), GetWorldPosition = const(0, 0, 0) },
}

-- A method that returns `wanted` only if having each of the tags is `wanted`.
local function every_tag_is(wanted)
  return function(entity, first, ...)
    for _, tag in ipairs(type(first) == "table" and first or { first, ... }) do
      if (entity.tags[tag] == true) ~= wanted then
        return not wanted
      end
    end
    return wanted
  end
end

-- stylua: ignore
local Entity = {
  GetGUID = function(entity) return entity.guid end,
  IsValid = function(entity) return not entity.dead end,
  IsVisible = function(entity) return not entity.hidden end,
  Hide = function(entity) entity.hidden = true end,
  Show = function(entity) entity.hidden = nil end,
  AddTag = function(entity, tag) entity.tags[tag] = true end,
  RemoveTag = function(entity, tag) entity.tags[tag] = nil end,
  HasTag = function(entity, tag) return entity.tags[tag] == true end,
  GetParent = function(entity) return entity.parent and _G.Ents[entity.parent.guid] end,
  SetPrefabName = function(entity, name) entity.name = name end,
  GetPrefabName = function(entity) return entity.name end,
  LocalToWorldSpace = function(entity, x, y, z) return entity.x + x, entity.y + y, entity.z + z end,
  WorldToLocalSpace = function(entity, x, y, z) return x - entity.x, y - entity.y, z - entity.z end,
  IsAwake = yes, GetName = const(""), HasAllTags = every_tag_is(true), HasAnyTag = every_tag_is(false),
}

function Entity:SetParent(parent)
  self.parent = parent
  place(self, self.x, self.y, self.z)
end

function Entity:Retire()
  self.dead = true
  place(self, self.x, self.y, self.z)
end

local entity_type = stubs.engine_type(Entity)

-- AddTransform and its like make a part; any other unknown method does nothing.
getmetatable(Entity).__index = function(_, method)
  local part_name = method:match("^Add(%u.*)")
  if part_name then
    local part_type = stubs.engine_type(PARTS[part_name])
    Entity[method] = function(entity)
      local part = setmetatable({ owner = entity }, part_type)
      _G.Ents[entity.guid][part_name] = part
      return part
    end
  elseif method:find("^%u") then
    Entity[method] = stubs.nothing
  end
  return rawget(Entity, method)
end

function entities.create()
  local guid = 100001 + #entities.all
  local entity = setmetatable({ guid = guid, tags = {}, x = 0, y = 0, z = 0, rotation = 0 }, entity_type)
  entities.all[#entities.all + 1] = entity
  return entity
end

local function has_any(tags, list)
  for position = 1, #list do
    if tags[list[position]] then
      return true
    end
  end
  return false
end

local function tags_match(tags, must, cant, one_of)
  for position = 1, must and #must or 0 do
    if not tags[must[position]] then
      return false
    end
  end
  return not (cant and has_any(tags, cant)) and (not (one_of and one_of[1]) or has_any(tags, one_of))
end

local function is_nearer(a, b)
  if a.distance ~= b.distance then
    return a.distance < b.distance
  end
  return a.guid < b.guid
end

function entities.find(x, z, radius, must, cant, one_of)
  local found = {}
  for column = floor((x - radius) / CELL), floor((x + radius) / CELL) do
    for row = floor((z - radius) / CELL), floor((z + radius) / CELL) do
      local cell = grid[column * 4096 + row]
      for position = 1, cell and #cell or 0 do
        local entity = cell[position]
        local distance = (entity.x - x) ^ 2 + (entity.z - z) ^ 2
        if distance <= radius * radius and tags_match(entity.tags, must, cant, one_of) then
          entity.distance, found[#found + 1] = distance, entity
        end
      end
    end
  end
  table.sort(found, is_nearer)
  for position = 1, #found do
    found[position] = _G.Ents[found[position].guid]
  end
  return found
end

-- Starts a tick: moves what is moving, and ends animations.
function entities.advance()
  local tick = entities.tick + 1
  entities.tick = tick
  for position = 1, #moving do
    local speed, entity = moving[position].speed, moving[position].owner
    if speed ~= 0 and not entity.dead then
      local angle = math.rad(entity.rotation)
      place(entity, entity.x + math.cos(angle) * speed * DT, 0, entity.z - math.sin(angle) * speed * DT)
    end
  end
  for _, part in ipairs(animations_due[tick] or {}) do
    local inst = part.due == tick and _G.Ents[part.owner.guid]
    if inst then
      inst:PushEvent("animover")
      inst:PushEvent("animqueueover")
    end
  end
  animations_due[tick] = nil
end

return entities
