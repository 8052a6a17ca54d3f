-- 42 kinds of program that use classes. Returns their names, and for each a function that takes a `Class`.
local compile, unpack = rawget(_G, "loadstring") or load, rawget(_G, "unpack") or rawget(table, "unpack")
local workloads, names = {}, {}

-- `prepare(Class, ...)` returns a function that does a fixed amount of work and returns a checksum.
local function workload(name, prepare, ...)
  local arguments = { ... }
  names[#names + 1] = name
  workloads[name] = function(Class)
    return prepare(Class, unpack(arguments))
  end
end

local function evaluate(source, ...)
  return assert(compile(source))(...)
end

-- `text` for each of 1 to `count`, with the number in place of each @.
local function repeated(count, text)
  local pieces = {}
  for i = 1, count do
    pieces[i] = text:gsub("@", i)
  end
  return table.concat(pieces, " ")
end

local function nothing() end

-- Vectors

local function vector_class(Class)
  local Vector = Class(function(self, x, y, z)
    self.x, self.y, self.z = x or 0, y or 0, z or 0
  end)
  function Vector.__add(a, b)
    return Vector(a.x + b.x, a.y + b.y, a.z + b.z)
  end
  function Vector.__sub(a, b)
    return Vector(a.x - b.x, a.y - b.y, a.z - b.z)
  end
  function Vector.__mul(a, k)
    return Vector(a.x * k, a.y * k, a.z * k)
  end
  function Vector:Dot(b)
    return self.x * b.x + self.y * b.y + self.z * b.z
  end
  return Vector
end

workload("vector_temporary", function(Class)
  local Vector = vector_class(Class)
  return function()
    local sum = 0
    for i = 1, 50000 do
      sum = sum + Vector(i, 1, 2).x
    end
    return sum
  end
end)

workload("vector_expression", function(Class)
  local Vector = vector_class(Class)
  local points, eye = {}, Vector(1, 2, 3)
  for i = 1, 500 do
    points[i] = Vector(i, i % 7, i % 13)
  end
  return function()
    local sum = 0
    for _ = 1, 20 do
      for i = 2, #points do
        local middle = (points[i] + points[i - 1]) * 0.5
        sum = sum + (middle - eye):Dot(points[i] - points[i - 1])
      end
    end
    return sum
  end
end)

workload("vector_integrate", function(Class)
  local Vector = vector_class(Class)
  local Body = Class(function(self, i)
    self.position, self.velocity, self.mass = Vector(i, 0, 0), Vector(), 2
  end)
  local bodies, gravity = {}, Vector(0, -10, 0)
  for i = 1, 500 do
    bodies[i] = Body(i)
  end
  return function()
    for _ = 1, 10 do
      for _, body in ipairs(bodies) do
        body.velocity = body.velocity + (gravity - body.position * 0.01) * (0.01 / body.mass)
        body.position = body.position + body.velocity * 0.01
      end
    end
    return bodies[500].position.x
  end
end)

-- Many classes

local function distinct_classes(Class, count, value)
  local classes = {}
  for i = 1, count do
    local fields = repeated(2 + i % 7, ("self.f%d_@ = %s"):format(i, value))
    classes[i] = Class(evaluate("return function(self, x) self.x = x " .. fields .. " end"))
  end
  return classes
end

local function temporaries(Class, count, value)
  return evaluate(
    repeated(count, "local C@ = (...)[@]")
      .. " return function() local sum = 0 for i = 1, 2000 do sum = sum "
      .. repeated(count, "+ C@(i).x")
      .. " end return sum end",
    distinct_classes(Class, count, value)
  )
end
-- The limit of a LuaJIT trace lies between 15 and 40 classes. benches/trace_limit/run.lua measures it.
for _, count in ipairs({ 2, 6, 12, 15, 40 }) do
  workload("temporaries_" .. count, temporaries, count, "x")
end
for _, count in ipairs({ 4, 12, 16 }) do
  workload("temporaries_tables_" .. count, temporaries, count, "{}")
end

local function in_turn(Class, count)
  local classes = distinct_classes(Class, count, "x")
  return function()
    local kept = {}
    for i = 1, 7000 do
      kept[i % 256 + 1] = classes[i % count + 1](i)
    end
    return kept[1].x
  end
end
for _, count in ipairs({ 8, 40, 400 }) do
  workload("in_turn_" .. count, in_turn, count)
end

-- The loop is compiled before most of its classes have had an instance.
workload("late_classes", function(Class)
  local classes = distinct_classes(Class, 30, "x")
  local function add_up(count)
    local sum = 0
    for i = 1, 6000 do
      sum = sum + classes[i % count + 1](i).x
    end
    return sum
  end
  add_up(1)
  return function()
    return add_up(#classes)
  end
end)

-- Structures

workload("particles", function(Class)
  local Particle = Class(function(self, x, vx, life)
    self.x, self.y, self.vx, self.vy = x, 0, vx, 5
    self.life, self.size, self.alpha = life, 1, 1
  end)
  function Particle:Update(dt)
    self.vy = self.vy - 10 * dt
    self.x, self.y, self.life = self.x + self.vx * dt, self.y + self.vy * dt, self.life - 1
    return self.life > 0
  end
  return function()
    local live, count = {}, 0
    for frame = 1, 60 do
      for i = 1, 100 do
        live[count + i] = Particle(frame, i % 5, 2 + i % 9)
      end
      local before = count + 100
      count = 0
      for i = 1, before do
        local particle = live[i]
        live[i] = nil
        if particle:Update(0.1) then
          count = count + 1
          live[count] = particle
        end
      end
    end
    return count
  end
end)

workload("binary_tree", function(Class)
  local Node = Class(function(self, left, right, depth)
    self.left, self.right, self.depth = left, right, depth
  end)
  function Node:Count()
    return self.left and 1 + self.left:Count() + self.right:Count() or 1
  end
  local function build(depth)
    return depth == 0 and Node(nil, nil, 0) or Node(build(depth - 1), build(depth - 1), depth)
  end
  return function()
    return build(12):Count()
  end
end)

workload("linked_list", function(Class)
  local Cell = Class(function(self, value, rest)
    self.value, self.rest = value, rest
  end)
  return function()
    local list, sum = nil, 0
    for i = 1, 10000 do
      list = Cell(i, list)
    end
    while list do
      sum, list = sum + list.value, list.rest
    end
    return sum
  end
end)

-- Props

local function population_with_props(Class, count)
  local classes, objects = {}, {}
  local function on_change(self, new, old)
    self.changes = self.changes + (new ~= old and 1 or 0)
  end
  for i = 1, count do
    local props = { current = on_change, max = on_change }
    for extra = 1, i % 4 do
      props[("p%d_%d"):format(i, extra)] = on_change
    end
    local fields = repeated(1 + i % 6, ("self.f%d_@ = @"):format(i))
    local body = "self.id, self.changes, self.target = id, 0 "
      .. fields
      .. " self.max = 100 self.current = id"
    classes[i] = Class(evaluate("return function(self, id) " .. body .. " end"), nil, props)
    classes[i].GetPercent = function(self)
      return self.current / self.max
    end
  end
  for i = 1, 500 do
    objects[i] = classes[i % count + 1](i)
  end
  return objects, classes
end

local function props_read(Class, count)
  local objects = population_with_props(Class, count)
  return function()
    local sum = 0
    for _ = 1, 30 do
      for i = 1, #objects do
        local object = objects[i]
        if not object.target then
          sum = sum + object:GetPercent()
        end
      end
    end
    return sum
  end
end

local function props_write(Class, count)
  local objects = population_with_props(Class, count)
  return function()
    for round = 1, 30 do
      for i = 1, #objects do
        local object = objects[i]
        object.current, object.target = object.max - round, nil
      end
    end
    return objects[1].changes
  end
end

local function props_new(Class, count)
  local objects, classes = population_with_props(Class, count)
  return function()
    for i = 1, 2000 do
      objects[i % 500 + 1] = classes[i % count + 1](i)
    end
    return objects[1].current
  end
end

for _, count in ipairs({ 1, 6, 50 }) do
  workload("props_read_" .. count, props_read, count)
  workload("props_write_" .. count, props_write, count)
  workload("props_new_" .. count, props_new, count)
end

workload("props_one_object", function(Class)
  local object = population_with_props(Class, 1)[1]
  return function()
    for _ = 1, 20000 do
      object.current = (object.current + 1) % object.max
    end
    return object.changes
  end
end)

-- Inheritance

local function widgets(Class)
  local Widget = Class(function(self, name)
    self.name, self.shown, self.x, self.y = name, true, 0, 0
  end)
  local Image = Class(Widget, function(self, texture)
    Widget._ctor(self, "image")
    self.texture, self.alpha = texture, 1
  end)
  local Button = Class(Image, function(self, id)
    Image._ctor(self, "button")
    self.id, self.down, self.clicks = id, false, 0
  end)
  local Text = Class(Widget, function(self, id)
    Widget._ctor(self, "text")
    self.id, self.size = id, 12
  end)
  return Widget, Image, Button, Text
end

workload("inherit_kept", function(Class)
  local _, _, Button, Text = widgets(Class)
  return function()
    local kept = {}
    for i = 1, 4000 do
      kept[i % 256 + 1] = i % 3 == 0 and Text(i) or Button(i)
    end
    return kept[1].id
  end
end)

workload("inherit_temporary", function(Class)
  local _, _, Button, Text = widgets(Class)
  return function()
    local sum = 0
    for i = 1, 20000 do
      sum = sum + Button(i).id + Text(i).size
    end
    return sum
  end
end)

workload("is_a", function(Class)
  local classes, objects = { widgets(Class) }, {}
  local Image, Text = classes[2], classes[4]
  for i = 1, 500 do
    objects[i] = classes[i % 4 + 1](i)
  end
  return function()
    local sum = 0
    for _ = 1, 30 do
      for i = 1, #objects do
        sum = sum + (objects[i]:is_a(Image) and 1 or Text.is_instance(objects[i]) and 2 or 0)
      end
    end
    return sum
  end
end)

-- Irregular

workload("argument_counts", function(Class)
  local Action = Class(function(self, doer, target, item, x, z, recipe, distance, forced)
    self.doer, self.target, self.item, self.x, self.z = doer, target, item, x, z
    self.recipe, self.distance, self.forced = recipe, distance or 1, forced
  end)
  return function()
    local kept = {}
    for i = 1, 2000 do
      kept[1], kept[2], kept[3] = Action(i), Action(i, i), Action(i, nil, i, 1, 2)
      kept[4] = i % 4 == 0 and Action(i, i, i, 1, 2, "recipe", 3, true) or Action()
    end
    return kept[4].distance
  end
end)

workload("options_mostly_nil", function(Class)
  local State = Class(evaluate("return function(self, args) " .. repeated(20, "self.o@ = args.o@") .. " end"))
  local args = { o3 = 1 }
  return function()
    local kept = {}
    for i = 1, 4000 do
      kept[i] = State(args)
    end
    return kept[1].o3
  end
end)

workload("one_field", function(Class)
  local Box = Class(function(self, value)
    self.value = value
  end)
  return function()
    local kept = {}
    for i = 1, 10000 do
      kept[i % 256 + 1] = Box(i)
    end
    return kept[1].value
  end
end)

local function phases(Class, was_large, is_kept)
  local Event = Class(
    evaluate(
      "return function(self, id, is_large) self.id = id if is_large then "
        .. repeated(14, "self.d@ = id")
        .. " end end"
    )
  )
  local early = {}
  for i = 1, 3000 do
    early[i] = Event(i, was_large)
  end
  local is_large = not was_large
  return function()
    local kept, sum = {}, #early -- luacheck: ignore 241 (it keeps the instances alive)
    for i = 1, 10000 do
      local event = Event(i, is_large)
      sum = sum + event.id
      if is_kept then
        kept[i] = event
      end
    end
    return sum
  end
end
workload("phase_shrinks", phases, true, true)
workload("phase_grows", phases, false, true)
workload("phase_grows_temporary", phases, false, false)

workload("early_return", function(Class)
  local Part = Class(
    evaluate(
      "return function(self, id, is_server) self.id = id if not is_server then return end "
        .. repeated(20, "self.s@ = id")
        .. " end"
    )
  )
  return function()
    local kept = {}
    for i = 1, 10000 do
      kept[i % 512 + 1] = Part(i)
    end
    return kept[1].id
  end
end)

workload("interpreted_small", function(Class)
  if rawget(_G, "jit") then
    rawget(_G, "jit").off()
  end
  local Box, Marker = Class(function(self, value)
    self.value = value
  end), Class(nothing)
  return function()
    local sum = 0
    for i = 1, 4000 do
      sum = sum + Box(i).value + (Marker().value or 0)
    end
    return sum
  end
end)

workload("load_modules", function(Class)
  local source = "local Class = ... local C = Class(function(self, inst) self.inst = inst "
    .. repeated(8, "self.f@ = @")
    .. " end) "
    .. repeated(6, "function C:M@(a) return self.f@ + a end")
    .. " return C"
  return function()
    local sum = 0
    for i = 1, 100 do
      sum = sum + evaluate(source, Class)(i):M1(1)
    end
    return sum
  end
end)

return { names = names, prepare = workloads }
