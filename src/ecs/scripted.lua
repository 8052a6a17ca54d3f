-- Entities that are instances of a template. This module, and templates with it, loads when a world first gets a script.
local attach = require("ecs.attach")
local detach = require("ecs.detach")
local entities = require("ecs.entity")
local lifecycle = require("template.lifecycle")
local indexes = require("ecs.indexes")
local type_sets = require("ecs.type_sets")

---@param script table
---@return table metatable with which an entity's own methods come before the script's
local function metatable_for(script)
  local methods = {}
  for name, method in next, entities.methods do
    methods[name] = method
  end
  return entities.new_metatable(setmetatable(methods, { __index = script }))
end

---@param entity table an instance whose hooks have not run yet
---@param attempt { world: fastclass.World, id: any, entity: fastclass.Entity? }
local function enter_world(entity, attempt)
  local world = attempt.world
  entity.world, entity._set, world._changing = world, world._empty_set, enter_world
  local index = indexes.occupy(world, entity, attempt.id)
  world._shut_down_of[index], attempt.entity = lifecycle.shut_down, entity
  local birth = entity._set.steps[type_sets.BIRTH] or type_sets.birth(entity._set, index)
  local due = birth.update_lists and birth.update_lists(birth, index)
  world._changing = false
  if due then
    attach.announce_and_wake(world, entity, due)
  end
end

local spawn = lifecycle.spawner(metatable_for, enter_world)

---@param world fastclass.World
---@param script any
---@param options any
---@param id any
---@return fastclass.Entity
---@return string[] skipped
return function(world, script, options, id)
  local attempt = { world = world, id = id }
  local spawned, entity_or_problem, skipped = pcall(spawn, script, options, attempt)
  if not spawned then
    if attempt.entity and not attempt.entity._set.is_dying then
      -- The caller never gets this entity, so could not remove it. It never began, so it does not shut down.
      world._shut_down_of[attempt.entity._index] = nil
      detach.entity(attempt.entity)
    end
    error(entity_or_problem, 0)
  end
  return entity_or_problem, skipped
end
