-- The workloads of Class, shaped like the game's use of it. Takes Class and ReloadedClass, and
-- returns the workloads and the classes with props that they use.
local Class, ReloadedClass = ...
local suites = require("benches.suites")

local notified = 0
local function on_change()
  notified = notified + 1
end

local function nothing() end

-- A class whose constructor sets `fields` plain fields, `nils` absent ones and all its props.
local function component(fields, nils, prop_count)
  local lines, props = { "return function(self, inst) self.inst = inst" }, nil
  for i = 2, fields do
    lines[#lines + 1] = ("self.field%d = %d"):format(i, i)
  end
  for i = 1, nils do
    lines[#lines + 1] = ("self.unset%d = nil"):format(i)
  end
  for i = 1, prop_count do
    props = props or {}
    props["prop" .. i] = on_change
    lines[#lines + 1] = ("self.prop%d = %d"):format(i, i)
  end
  local class = Class(suites.run(table.concat(lines, " ") .. " end"), nil, props)
  for i = 1, 16 do
    class["Method" .. i] = function()
      return i
    end
  end
  return class
end

local with_props, plain = {}, {}
for i, count in ipairs({ 2, 2, 2, 3, 3, 4, 5, 8 }) do
  with_props[i] = component(3 + i, 3, count)
  plain[i] = component(2 + i, 0, 0)
end

local Vector = Class(function(self, x, y, z)
  self.x, self.y, self.z = x, y, z
end)

local Root = Class(nothing)
local lineage = { Root }
for depth = 2, 4 do
  lineage[depth] = Class(lineage[depth - 1], nothing)
end

local function population(classes, count)
  local objects = {}
  for i = 1, count do
    objects[i] = classes[(i - 1) % #classes + 1](i)
  end
  return objects
end

local few, descendants = population(with_props, 256), population(lineage, 256)

-- A workload that runs `body` on each of the objects `o`, many times over.
local function for_each(objects, rounds, body)
  local source = [[
    local objects, Root, Vector = ...
    return function()
      local sum = 0
      for _ = 1, %d do for i = 1, 256 do local o = objects[i] %s end end
      return sum
    end]]
  return suites.run(source:format(rounds, body), objects, Root, Vector)
end

local write_props = for_each(few, 60, "o.prop1 = i o.prop2 = i o.prop1 = 1 o.prop2 = 2")

local function construct(classes, rounds)
  return function()
    local kept, sum, count = {}, 0, #classes
    for _ = 1, rounds do
      for i = 1, 256 do
        kept[i] = classes[i % count + 1](i)
      end
      sum = sum + kept[256].inst
    end
    return sum
  end
end

-- Long enough for several collections, or one side could be left to sweep the garbage of both.
local function define(base, props)
  return function()
    local sum = 0
    for _ = 1, 20000 do
      local class = Class(base, nothing, props)
      sum = sum + (class._ctor and 1 or 0)
      ReloadedClass(class)
    end
    return sum
  end
end

local world

-- stylua: ignore
return {
  { "prop_read", for_each(few, 60, "sum = sum + o.prop1 + o.prop2 + o.prop1 + o.prop2") },
  { "method_lookup", for_each(few, 60, "if o.Method1 and o.Method5 and o.Method9 and o.Method16 then sum = sum + 1 end") },
  { "absent_read", for_each(few, 60, "if not (o.unset1 or o.unset2 or o.unset3 or o.never) then sum = sum + 1 end") },
  { "prop_write", function()
    notified = 0
    write_props()
    return notified
  end },
  { "raw_set", for_each(few, 60, "o.extra = i sum = sum + o.extra o.extra = nil") },
  { "raw_set_nil", for_each(few, 60, "o.unset1 = nil o.unset1 = nil sum = sum + o.inst") },
  { "is_a", for_each(descendants, 100, "if o:is_a(Root) and not o:is_a(Vector) then sum = sum + 1 end") },
  { "new_props", construct(with_props, 16) },
  { "new_plain", construct(plain, 60) },
  { "new_vector", function()
    local kept = {}
    for _ = 1, 120 do
      for i = 1, 256 do kept[i] = Vector(i, i, i) end
    end
    return kept[256].z
  end },
  { "temporary_vector", for_each(few, 120, "sum = sum + Vector(i, 1, 2).x") },
  { "define_root", define(nil, { prop = nothing }) },
  { "define_child", define(plain[1], nil) },
  -- The game's mix of accesses, in scattered order over more memory than the L2 cache holds.
  { "world_mix", function()
    world = world or population(with_props, 14009)
    local sum, at = 0, 0
    for _ = 1, 14009 do
      at = (at + 7919) % 14009
      local o = world[at + 1]
      if o.Method1 and o.Method2 and o.Method7 and o.Method9 and not (o.unset1 or o.unset2 or o.never) then
        sum = sum + o.prop1 + o.prop2 + o.prop1
      end
      if at % 3 == 0 then o.prop2 = 2 end
    end
    return sum
  end },
}, with_props
