-- Picks a few examples among many objects, so that only their chains need be spelt out.
--
-- A *shape* is a chain without its objects: the names of its steps, with any index as `[*]`, and the class or code of
-- each holder. Objects of one shape and label would end up in one row. So a few of them become examples, and each of the
-- others is counted with one of those. Shapes form a tree, whose size is limited.
local chunks = require("tracking.names.chunks")
local dialects = require("support.dialects")
local host = require("support.host")
local references = require("tracking.search.references")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---With this many objects or fewer, each one is an example.
local FEW = 100
---We must remember a shape for each object and each of its holders. To save memory, we do that in this many batches.
local BATCHES = 8
---There is one shape for this many KB of Lua's memory, and at least MIN_SHAPES.
local KB_FOR_SHAPE, MIN_SHAPES = 32, 500
---From this depth on, a shape has only the last step of the chain. That keeps a long linked list to a few shapes.
local MAX_DEPTH = 24
---How many names of fields are told apart under one shape. A plain table with many names has data in them.
local NAMES_IN_PLAIN_TABLE, NAMES_IN_INSTANCE = 16, 200
---The work of one object, in the units of `count_work`.
local WORK = 8

-- Steps that have no name of their own, and the marks of objects whose shape is not known yet.
local ANY, FIRST_INDEX, MOVED = {}, {}, {}
local END_OF_CHAIN, HOLDER = 1, 2

---@class fastclass.Shape
---@field next table<any, fastclass.Shape>
---@field names integer how many of those are for the name of a field
---@field depth integer
---@field stem? fastclass.Shape from MAX_DEPTH on, the shape that the next step is added to
---@field first_index? any
---@field examples? table<any, fastclass.Examples> by label

---@class fastclass.Examples
---@field count integer of all the objects that these stand for
---@field next_at integer the count at which one more is taken
---@field weight number the largest among them
---@field [integer] integer their positions

---@class fastclass.Shapes
---@field root fastclass.Shape
---@field room number for more
---@field lines table<string, table<integer, table>> a table that stands for each line of each chunk

---@param shapes fastclass.Shapes
---@param shape fastclass.Shape
---@param step any
---@return fastclass.Shape
local function extended(shapes, shape, step)
  if not shape.next[step] and shapes.room <= 0 then
    step = ANY
  end
  if not shape.next[step] then
    local longer = { next = {}, names = 0, depth = shape.depth + 1, stem = shape.stem }
    longer.stem = longer.stem or longer.depth == 2 * MAX_DEPTH and longer or nil
    -- With no room left, all further steps lead to this same shape.
    longer.next[ANY] = shapes.room <= 0 and longer or nil
    shape.next[step], shapes.room = longer, shapes.room - 1
  end
  return shape.next[step]
end

---@param shape fastclass.Shape the holder's
---@param relation string
---@param key any
---@param most_names integer
---@return any step
local function step_for(shape, relation, key, most_names)
  if relation ~= "field" then
    return relation == "key" and relation or key or relation
  elseif type(key) ~= "string" then
    -- The first index gets a shape of its own, so that the examples show that there are several.
    shape.first_index = shape.first_index or key
    return rawequal(shape.first_index, key) and FIRST_INDEX or ANY
  elseif not shape.next[key] then
    shape.names = shape.names + 1
    return shape.names <= most_names and key or ANY
  end
  return key
end

---@param shapes fastclass.Shapes
---@param holder any
---@return any code its class, or what stands for its function's code; false if it has neither
local function code_of(shapes, holder)
  if type(holder) == "function" then
    local chunk, line = chunks.look_up(holder)
    if not (chunk and line) then
      return false
    end
    local lines = shapes.lines[chunk] or {}
    shapes.lines[chunk], lines[line] = lines, lines[line] or {}
    return lines[line]
  end
  return type(holder) == "table" and references.metatable_of(holder) and dialects.class_of(holder) or false
end

---@param walk fastclass.Walk
---@param objects any[]
---@param first integer
---@param last integer
---@param marks table<any, any> gets a mark for each of those objects and their holders, and loses any others
local function mark_chains(walk, objects, first, last, marks)
  for object in next, marks do
    marks[object] = nil
    walk.count_work()
  end
  for position = first, last do
    local object = objects[position]
    local holder = walk.holder_of(object)
    marks[object] = marks[object] or END_OF_CHAIN
    walk.count_work()
    while type(holder) ~= "string" and marks[holder] ~= HOLDER do
      marks[holder], holder = HOLDER, walk.holder_of(holder)
      walk.count_work()
    end
  end
end

---Reads each holder once, from the roots down.
---@param walk fastclass.Walk
---@param options fastclass.SearchOptions
---@param shapes fastclass.Shapes
---@param marks table<any, any> each mark is replaced by a shape
---@return fun(object: any): fastclass.Shape shape_of
local function new_shaper(walk, options, shapes, marks)
  local pending, count, holder, shape, most_names = {}, 0, nil, shapes.root, 0

  local function assign(object, own_shape)
    if marks[object] == HOLDER then
      count = count + 1
      pending[count] = object
    end
    marks[object] = own_shape
  end

  local function visit(held, relation, key)
    if type(marks[held]) == "number" and rawequal(walk.holder_of(held), holder) then
      assign(held, extended(shapes, shape, step_for(shape, relation, key, most_names)))
    end
  end

  local function read_pending()
    while count > 0 do
      holder, count = pending[count], count - 1
      local code = code_of(shapes, holder)
      marks[holder] =
        extended(shapes, marks[holder], options.distinguish and options.distinguish(holder) or code)
      shape = marks[holder].stem or marks[holder]
      local has_fixed_names = code or rawequal(holder, host.globals) or rawequal(holder, host.package.loaded)
      most_names = has_fixed_names and NAMES_IN_INSTANCE or NAMES_IN_PLAIN_TABLE
      references.visit_all(holder, visit, walk.pause)
      walk.count_work(WORK)
    end
  end

  local unknown = {}
  return function(object)
    local length, at = 0, object
    while type(marks[at]) == "number" do
      length = length + 1
      unknown[length], at = at, walk.holder_of(at)
      walk.count_work()
    end
    for position = length, 1, -1 do
      -- Reading the holders did not find this object. Either it is a root and has no holder, or the program moved it
      -- during a pause.
      if type(marks[unknown[position]]) == "number" then
        local above = walk.holder_of(unknown[position])
        local start = marks[above] or shapes.root
        assign(unknown[position], extended(shapes, start.stem or start, marks[above] and MOVED or above))
        read_pending()
      end
      walk.count_work()
    end
    return marks[object]
  end
end

---@param examples fastclass.Examples
---@param position integer
---@param weight number
---@return integer position of the example that the object is counted with
local function example_among(examples, position, weight)
  examples.count = examples.count + 1
  if examples.count >= examples.next_at or weight > 2 * examples.weight then
    examples[#examples + 1], examples.weight =
      position, weight > examples.weight and weight or examples.weight
    examples.next_at = examples.count < 3 and examples.count + 1 or examples.count * 4
    return position
  end
  return examples[examples.count % #examples + 1]
end

---Calls `count_with` for each object in turn, with the position of its example. That is its own, or an earlier one.
---@param walk fastclass.Walk
---@param options fastclass.SearchOptions
---@param found { objects: any[], labels?: any[], weights?: number[] } a much heavier object is always an example
---@param count_with fun(position: integer, example: integer)
return function(walk, options, found, count_with)
  local objects, labels, weights = found.objects, found.labels or {}, found.weights or {}
  if #objects <= FEW then
    for position = 1, #objects do
      count_with(position, position)
    end
    return
  end

  local room = (collectgarbage("count") or 0) / KB_FOR_SHAPE
  local shapes = {
    root = { next = {}, names = 0, depth = 0 },
    room = room > MIN_SHAPES and room or MIN_SHAPES,
    lines = {},
  }
  local batch_size, marks = math.floor(#objects / BATCHES) + FEW, {}
  local shape_of = new_shaper(walk, options, shapes, marks)
  for first = 1, #objects, batch_size do
    local last = first + batch_size <= #objects and first + batch_size - 1 or #objects
    mark_chains(walk, objects, first, last, marks)
    for position = first, last do
      local shape, label = shape_of(objects[position]), labels[position] or false
      shape.examples = shape.examples or {}
      shape.examples[label] = shape.examples[label] or { count = 0, next_at = 1, weight = 0 }
      count_with(position, example_among(shape.examples[label], position, weights[position] or 0))
      walk.count_work()
    end
  end
end
