-- Turns what a walk found into chains of references, such as `TheWorld.listeners[3] -> upvalue inst`.
--
-- The walk notes only which object led to which. Here each holder is read again, to find under what key or name it
-- has the next object. That also shows whether the chain still holds.
local dialects = require("support.dialects")
local host = require("support.host")
local names = require("tracking.names")
local references = require("tracking.search.references")
local runtime = require("support.runtime")
local subscript = require("support.subscript")

runtime.jit_off(true, true)

---A longer chain is shown with this many steps at each end, which bounds the cost of a row.
local END_STEPS = 12
---If this many string keys of one plain table lead to the objects, they are taken for data, such as players' names,
---and not for fields. Their chains then make one row.
local MANY_NAMES = 3
local REMEMBERED_EVERY = 64
local WEAK_VALUES = { __mode = "v" }
local GAP = { text = " ... ", relation = "gap" }

---One object on a chain. Chains that start alike share their links, so the links form a tree.
---@class fastclass.Link
---@field object any
---@field holder? fastclass.Link where the middle of a long chain is left out, the last link before the gap
---@field held? table<any, fastclass.Link> the links below it, by their objects
---@field depth integer
---@field order? integer among links of one depth
---@field head fastclass.Link its holder at depth END_STEPS, or itself if it is no deeper
---@field text? string the words that lead to it from its holder; nil if the holder no longer has it
---@field relation? string
---@field key? any
---@field is_data? boolean whether the key is one of many like it, as an index is and the name of a field is not
---@field is_lost? boolean whether the chain is broken, here or higher up
---@field class? table if it is an instance
---@field source? string where it was defined, if it is a function, a class or an instance
---@field frame_source? string if it is a local variable, where its function was defined
---@field nearest? string the nearest source, from this link up
---@field preferred? string the same, among those that `options.prefer` picks
---@field mark? any the nearest result of `options.distinguish`

local chains = {}

---@param walk fastclass.Walk
---@return fun(object: any): integer, any locate gives an object's depth, and its holder at depth END_STEPS if it is deeper
local function new_locator(walk)
  -- Many objects may hang on one long chain, so some of its objects are remembered.
  local depths, heads = {}, {}
  return function(object)
    local known, depth = object, 0
    while type(known) ~= "string" and not depths[known] do
      known, depth = walk.holder_of(known), depth + 1
      walk.count_work()
    end
    local known_depth, head, at = depths[known] or 0, heads[known] or {}, object
    for own_depth = known_depth + depth, known_depth + 1, -1 do
      if own_depth == END_STEPS then
        head.object = at
      elseif own_depth % REMEMBERED_EVERY == 0 then
        depths[at], heads[at] = own_depth, head
      end
      at = walk.holder_of(at)
      walk.count_work()
    end
    return known_depth + depth, head.object
  end
end

---Makes links for both ends of each object's chain.
---@param walk fastclass.Walk
---@param objects any[]
---@return table<any, fastclass.Link> link_of
---@return fastclass.Link[] in_order each after its holder
local function link_up(walk, objects)
  local link_of, in_order, head_of, locate = {}, {}, {}, new_locator(walk)
  local function add_links(object, depth, steps, head)
    for own_depth = depth, depth > steps and depth - steps + 1 or 1, -1 do
      if not link_of[object] then
        link_of[object], head_of[object] = { object = object, depth = own_depth, order = #in_order }, head
        in_order[#in_order + 1] = link_of[object]
      end
      object = walk.holder_of(object)
    end
  end
  for _, object in ipairs(objects) do
    local depth, head = locate(object)
    add_links(object, depth, END_STEPS + 1, head)
    add_links(head, head and END_STEPS or 0, END_STEPS)
    walk.count_work(END_STEPS)
  end
  table.sort(in_order, function(first, second)
    return first.depth < second.depth or first.depth == second.depth and first.order < second.order
  end)

  for _, link in ipairs(in_order) do
    local above = walk.holder_of(link.object)
    link.head, link.holder = link.depth <= END_STEPS and link or link_of[head_of[link.object]], link_of[above]
    if link.holder then
      link.holder.held = link.holder.held or {}
      link.holder.held[link.object] = link
    elseif link.depth == 1 then
      link.text, link.relation = above, "root"
    else
      link.holder, link.text, link.relation = link.head, GAP.text, GAP.relation
    end
  end
  return link_of, in_order
end

---Puts a link's `relation` and `key` into words.
---@param link fastclass.Link
function chains.name_step(link)
  local relation, key = link.relation or "reference", link.key
  if relation == "field" then
    link.text, link.is_data = subscript(key), type(key) ~= "string" or not key:find("^[%a_]+$")
  else
    link.text, link.is_data = " -> " .. relation .. (key and " " .. key or ""), relation == "key"
  end
end

---Finds the keys and names of all the links below this one, in one pass over its object.
---@param walk fastclass.Walk
---@param link fastclass.Link
---@param source_of fun(code: any): string?
---@param many_names integer
local function name_steps(walk, link, source_of, many_names)
  local named, filter = {}, walk.filters[link.object]
  references.visit_all(link.object, function(held, relation, key, frame)
    local child = link.held[held]
    if not child or child.text or filter and filter(held, relation, key) then
      return
    end
    child.relation, child.key, child.frame_source = relation, key, frame and source_of(frame)
    chains.name_step(child)
    named[#named + 1] = relation == "field" and type(key) == "string" and child or nil
  end, walk.pause)
  local has_fixed_names = not link.holder or link.class or rawequal(link.object, host.package.loaded)
  for _, child in ipairs(named) do
    child.is_data = not has_fixed_names and (child.is_data or #named >= many_names)
  end
end

---@param walk fastclass.Walk
---@param in_order fastclass.Link[]
---@param options fastclass.SearchOptions
---@param many_names integer
local function describe_links(walk, in_order, options, many_names)
  local sources = {}
  local function source_of(code)
    sources[code] = sources[code] or names.source_of(code)
    return sources[code] ~= names.UNKNOWN and sources[code] or nil
  end

  for _, link in ipairs(in_order) do
    local object, holder = link.object, link.holder or {}
    if not link.text then
      -- Without pauses nothing has changed, and only the name is missing.
      link.text, link.is_lost = " -> reference", walk.pause ~= nil
    end
    link.is_lost = link.is_lost or holder.is_lost
    if type(object) == "table" then
      link.class = dialects.class_of(object)
      link.source = (link.class or dialects.of(object)) and source_of(link.class or object) or nil
    elseif type(object) == "function" then
      link.source = source_of(object)
    end
    local is_preferred = link.source and options.prefer and options.prefer(link.source)
    link.nearest, link.preferred =
      link.source or holder.nearest, is_preferred and link.source or holder.preferred
    link.mark = options.distinguish and options.distinguish(object) or holder.mark
    if link.held then
      name_steps(walk, link, source_of, many_names)
    end
    walk.count_work(END_STEPS)
  end
end

---While the walk paused, the program may have moved an object from one list to a neighbouring one, as a scheduler
---does with its tasks. This looks for such objects in the tables beside each break, and notes their new holders.
---@param walk fastclass.Walk
---@param link_of table<any, fastclass.Link>
---@param in_order fastclass.Link[]
---@return boolean has_found_any
local function relocate(walk, link_of, in_order)
  local searched, has_found_any = {}, false
  local function search_beside(anchor)
    -- Deep in a chain, some holders have no link. We could take one of those for the anchor's child, and make a cycle.
    if not anchor or searched[anchor] or type(anchor.object) ~= "table" or anchor.depth > END_STEPS then
      return
    end
    searched[anchor] = true
    references.visit_all(anchor.object, function(list)
      local own = link_of[list]
      if type(list) ~= "table" or own and own.is_lost or walk.holder_of(list) == true then
        return
      end
      references.visit_all(list, function(held)
        if link_of[held] and link_of[held].is_lost then
          walk.set_holder(list, own and walk.holder_of(list) or anchor.object)
          walk.set_holder(held, list)
          has_found_any = true
        end
      end, walk.pause)
      walk.count_work()
    end, walk.pause)
  end
  for _, link in ipairs(in_order) do
    if link.is_lost and not link.holder.is_lost then
      search_beside(link.holder)
      search_beside(link.holder.holder)
    end
  end
  return has_found_any
end

---@param walk fastclass.Walk
---@param objects any[] which the walk has reached
---@param options fastclass.SearchOptions
---@param many_names? integer
---@return table<any, fastclass.Link> link_of each object and each of its holders
function chains.to(walk, objects, options, many_names)
  local link_of, in_order = link_up(walk, objects)
  describe_links(walk, in_order, options, many_names or MANY_NAMES)
  if relocate(walk, link_of, in_order) then
    link_of, in_order = link_up(walk, objects)
    describe_links(walk, in_order, options, many_names or MANY_NAMES)
  end
  return link_of
end

---@param link fastclass.Link
---@return string source that of the nearest function or class among its holders
function chains.source_of(link)
  return link.holder and (link.holder.preferred or link.holder.nearest) or names.UNKNOWN
end

---@param link fastclass.Link
---@return fastclass.Link[] links from the root to it, without the middle of a long chain
function chains.path_to(link)
  local is_cut = link.depth > 2 * END_STEPS + 1
  local path, at = {}, link
  for position = is_cut and 2 * END_STEPS + 1 or link.depth, 1, -1 do
    if is_cut and position == END_STEPS + 1 then
      path[position], at = GAP, link.head
    else
      path[position], at = at, at.holder
    end
  end
  return path
end

---@param path fastclass.Link[]
---@param is_folded? table<integer, boolean> the positions to write as `[*]`
---@return string
function chains.text(path, is_folded)
  local words, remark = {}, ""
  for position, link in ipairs(path) do
    local is_named = link.relation == "field"
      and type(link.key) == "string"
      and not (is_folded and is_folded[position])
    local holder = is_named and path[position - 1].object
    if holder and rawequal(holder, host.package.loaded) then
      words = { ("require(%s)"):format(subscript(link.key):gsub("^%.(.*)", '["%1"]'):sub(2, -2)) }
    else
      words[#words + 1] = is_folded and is_folded[position] and "[*]" or link.text
    end
    if holder and rawequal(holder, references.registry) and link.key == "love-references" then
      remark = " (LÖVE holds it, as for setUserData or a callback)"
    end
  end
  return table.concat(words):gsub("^_G%.", "") .. remark
end

---Gives a text that is the same for all chains of one cause. Keys that are data become `[*]`, and a repeated name is
---left out, so that `list.next` and `list.next.next` are alike.
---@param path fastclass.Link[]
---@return string
function chains.pattern(path)
  local words, has_come = {}, {}
  for _, link in ipairs(path) do
    local word = link.is_data and link.relation == "field" and "[*]" or link.text or ""
    if link ~= GAP and not (has_come[word] and (word ~= "[*]" or words[#words] == word)) then
      words[#words + 1], has_come[word] = word, true
    end
  end
  return table.concat(words)
end

---Chains of one cause, which become one row.
---@class fastclass.Group
---@field path fastclass.Link[] the first chain
---@field varies table<integer, boolean> the positions at which another chain has a different key
---@field source string

---The work of one call of `group_of`, in the units of `count_work`.
chains.WORK_OF_GROUPING = 100

---Finds or starts the group for a chain.
---@param groups table a list of groups, which also has each under its key
---@param link fastclass.Link
---@param label string keeps chains apart that are otherwise alike
---@return any group
function chains.group_of(groups, link, label)
  local path, source, mark =
    chains.path_to(link), chains.source_of(link), link.holder and link.holder.mark or false
  local key = ("%d:%s%d:%s%s"):format(#label, label, #source, source, chains.pattern(path))
  groups[key] = groups[key] or {}
  local group = groups[key][mark]
  if not group then
    group = { path = path, varies = {}, source = source }
    groups[key][mark], groups[#groups + 1] = group, group
  end
  for position, first in ipairs(#path == #group.path and group.path or {}) do
    if first.is_data and first.relation == "field" and first.text ~= path[position].text then
      group.varies[position] = true
    end
  end
  return group
end

---The part of a row that says what holds its objects. Its steps refer to those weakly.
---@param group fastclass.Group
---@return fastclass.Row
function chains.row_of(group)
  local steps = {}
  for position, link in ipairs(group.path) do
    steps[position] = setmetatable({
      text = group.varies[position] and "[*]" or link.text,
      relation = link.relation,
      key = link.key,
      is_data = link.is_data or false,
      object = link.object,
      class = link.class,
      source = link.source,
      frame_source = link.frame_source,
    }, WEAK_VALUES)
  end
  return {
    count = 0,
    bytes = 0,
    chain = chains.text(group.path, group.varies),
    source = group.source,
    steps = steps,
  }
end

return chains
