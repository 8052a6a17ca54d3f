-- Shapes of data that are hard for a leak search. Each function builds one of about `size` objects in the global `World`, and
-- returns the search, which takes the options and returns what it counted, and the right count.
local Class = require("fastclass").Class
local tracking = require("fastclass.tracking")

local Dead = Class(function(self)
  self.is_dead = true
end)

local function total(rows)
  local sum = 0
  for _, row in ipairs(rows) do
    sum = sum + row.count
  end
  return sum
end

local function find_leaks(options)
  return total(tracking.leaks(function(object)
    return rawget(object, "is_dead")
  end, options))
end

local function count_instances(options)
  return tracking.scan(options)[1].count
end

local function fill(size, make)
  local list = {}
  for position = 1, size do
    list[position] = make(position)
  end
  rawset(_G, "World", list)
  return list
end

local function linked_list(length, make)
  local head = false
  for _ = 1, length do
    head = { next = head, item = make and make() }
  end
  return head
end

local shapes = {}

function shapes.listeners(size)
  fill(size, function()
    local dead = Dead()
    return function()
      return dead
    end
  end)
  return find_leaks, size
end

function shapes.dead_objects(size)
  fill(size, Dead)
  return find_leaks, size
end

function shapes.many_holders(size)
  fill(size / 2, function(position)
    return { ["player" .. position] = Dead() }
  end)
  return find_leaks, size / 2
end

function shapes.dead_on_a_long_list(size)
  fill(1, function()
    return linked_list(size / 2, Dead)
  end)
  return find_leaks, size / 2
end

function shapes.dead_on_a_tree(size)
  local function tree(leaves)
    local half = math.floor(leaves / 2)
    return leaves == 1 and Dead() or { left = tree(half), right = tree(leaves - half) }
  end
  fill(1, function()
    return tree(size / 2)
  end)
  return find_leaks, size / 2
end

function shapes.one_huge_table(size)
  local list = fill(size * 4, tonumber)
  list.last = Dead()
  return find_leaks, 1
end

function shapes.end_of_a_long_list(size)
  local last = fill(1, function()
    return linked_list(size)
  end)[1]
  while last.next do
    last = last.next
  end
  return function(options)
    return tracking.chain_to(last, options).count
  end, 1
end

function shapes.scan_of_many_lists(size)
  fill(size / 100, function()
    return linked_list(50, Dead)
  end)
  return count_instances, size / 2
end

function shapes.scan_of_proxies(size)
  fill(size / 2, function()
    return setmetatable({}, { __index = function() end })
  end)
  return count_instances, size / 2
end

function shapes.every_table_grows(size)
  local lists = fill(size, function()
    return {}
  end)
  local before = tracking.scan()
  for _, list in ipairs(lists) do
    list[1] = true
  end
  return function(options)
    options.since = before
    return tracking.grown(before, tracking.scan(options))[1].count
  end,
    size
end

return shapes
