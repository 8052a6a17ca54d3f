-- The revisions of class.lua, which fastclass calls generations: the current file, and the older one of
-- single-player Don't Starve. Revisions in between mix their traits, so a generation is a set of traits.

---@class fastclass.Generation
---@field extra_setter? function if present, each instance's `_` has a slot called `_`, with this setter
---@field has_is_class boolean
---@field has_is_instance boolean
---@field has_own_is_a boolean whether each class has a different `is_a` function
---@field lacks table<string, true> the globals that it does not define

local generations = {}

---@type table<string, fastclass.Generation>
generations.named = {
  current = { has_is_class = true, has_is_instance = true, has_own_is_a = false, lacks = {} },
  older = {
    extra_setter = function() end,
    has_is_class = false,
    has_is_instance = false,
    has_own_is_a = true,
    lacks = { ReloadedClass = true },
  },
}

---Finds the traits of a `Class` by defining two classes with it. They stay in its registry.
---@param Class function
---@return fastclass.Generation
function generations.of(Class)
  local first, second = Class(nil, nil, {}), Class(nil, nil, {})
  local extra_slot = rawget(first(), "_")._
  return {
    extra_setter = extra_slot and extra_slot[2],
    has_is_class = rawget(first, "is_class") ~= nil,
    has_is_instance = rawget(first, "is_instance") ~= nil,
    has_own_is_a = first.is_a ~= second.is_a,
    lacks = {},
  }
end

---@param first fastclass.Generation
---@param second fastclass.Generation
---@return boolean are_alike whether they make the same classes
function generations.are_alike(first, second)
  return first.extra_setter == second.extra_setter
    and first.has_is_class == second.has_is_class
    and first.has_is_instance == second.has_is_instance
    and first.has_own_is_a == second.has_own_is_a
end

---@param generation fastclass.Generation
---@return "current"|"older"
function generations.name_of(generation)
  return (generation.extra_setter or not generation.has_is_instance) and "older" or "current"
end

return generations
