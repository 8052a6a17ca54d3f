-- Where a search starts, and in which order it goes.
--
-- An object is reported with the first chain that reaches it, so the order decides which of several holders is
-- named. Globals and the registry come first, then what the options put off, and last the locals of running functions,
-- the host's stack and LuaJIT's traces.
local host = require("support.host")
local new_walk = require("tracking.search.walk")
local parts = require("tracking.search.parts")
local references = require("tracking.search.references")
local runtime = require("support.runtime")
local stacks = require("tracking.search.stacks")
local traces = require("tracking.search.traces")

runtime.jit_off(true, true)

local metatable_of, running = references.metatable_of, coroutine.running or function() end

---What every search accepts. docs/tracking.md explains the fields.
---@class fastclass.SearchOptions
---@field ignore? any[]
---@field prefer? fun(source: string): any
---@field distinguish? fun(holder: any): any
---@field members? fastclass.Members
---@field last? table[]
---@field past? table[] only for `chain_to`
---@field back_references? table<table, string>
---@field pause? fun()
---@field plain? boolean only for `leaks`
---@field size_of? fun(block: any): any
---@field review? fun(rows: fastclass.Row[], functions: function[])
---@field since? fastclass.Row[]|fastclass.Row[][]

---A program's many similar objects, such as a game's entities, which are walked one by one after the globals.
---@class fastclass.Members
---@field of table has them as its values
---@field group fun(member: table): any the same for those that are alike
---@field on_walked? fun(member: table, bytes: integer)

---Remembering every table of every member would take too much memory. So a scan remembers those of only this many
---members of each group, which are the *sample*.
local SAMPLE_SIZE = 40

local OPTION_TYPES = {
  ignore = "table",
  prefer = "function",
  distinguish = "function",
  members = "table",
  last = "table",
  back_references = "table",
  pause = "function",
  review = "function",
  since = "table",
  size_of = "function",
}

local roots = { TRACE = "a LuaJIT trace" }

---Raises at the caller of the public function, unless these are valid options.
---@param options any
---@return fastclass.SearchOptions
function roots.checked_options(options)
  if options ~= nil and type(options) ~= "table" then
    error("expected a table of options, got " .. type(options), 3)
  end
  for name, expected in next, options and OPTION_TYPES or {} do
    if options[name] and type(options[name]) ~= expected then
      error(("the option %s must be a %s, got %s"):format(name, expected, type(options[name])), 3)
    end
  end
  return options or {}
end

---Lists the locals of the program's running functions. It counts frames, so a public function must call it directly.
---A search with pauses gets none, as those functions go on meanwhile.
---@param options fastclass.SearchOptions
---@return fastclass.Root[]
function roots.of_callers(options)
  local list = options.pause and {} or stacks.locals_of(nil, 3)
  return list
end

---@return boolean is_hidden whether the main thread is waiting for this coroutine, and this Lua cannot show it
function roots.is_main_thread_hidden()
  local thread, is_main = running()
  return thread ~= nil and is_main == nil and not references.main_thread
end

---@param options fastclass.SearchOptions
---@return fastclass.Walk
function roots.new_walk(options)
  local walk, ignored_globals = new_walk(options.pause), {}
  for _, holder in next, options.ignore or {} do
    if type(holder) == "string" then
      ignored_globals[holder] = true
    else
      walk.set_holder(holder, true)
    end
  end
  if next(ignored_globals) then
    walk.filters[host.globals] = function(_, relation, key)
      return relation == "field" and ignored_globals[key]
    end
  end
  for _, object in ipairs(options.last or {}) do
    walk.postponed[object] = true
  end
  walk.skipped_fields, walk.size_of = options.back_references or walk.skipped_fields, options.size_of
  return walk
end

---@param walk fastclass.Walk
local function reach_global_roots(walk)
  walk.reach(host.globals, "_G")
  walk.reach(references.registry, "registry")
  walk.reach(metatable_of(nil), "the metatable of nil")
  for _, value in next, { false, 0, "", type, references.light_userdata, running() } do
    walk.reach(metatable_of(value), ("the metatable of every %s"):format(type(value)))
  end
end

---How a search went through the members.
---@class fastclass.Sample
---@field weights table<table, number> each member of the sample, with how many of its group it stands for
---@field outside? table the member that is being walked, unless that is in the sample

---Reserves the members, so that the walk enters none of them on its way through other objects.
---@param walk fastclass.Walk
---@param members fastclass.Members
---@param sample fastclass.Sample
---@param earlier_sample table<table, number> its members are kept in the sample
---@return table[] in_order the sample first
local function reserve_members(walk, members, sample, earlier_sample)
  local groups, chosen, others = {}, {}, {}
  local function reserve(member)
    walk.set_holder(member, members.of)
    local name = members.group(member) or false
    local group = groups[name] or { size = 0 }
    groups[name], group.size = group, group.size + 1
    local list = group.size <= SAMPLE_SIZE and chosen or others
    list[#list + 1], group[#group + 1] = member, list == chosen and member or nil
  end
  local holder = walk.holder_of(members.of)
  for _, is_first_pass in ipairs(holder and holder ~= true and { true, false } or {}) do
    parts.read(members.of, walk.pause, function(step)
      for _, member in step, members.of do
        local is_free = type(member) == "table"
          and not (walk.holder_of(member) or rawequal(member, walk.target))
        if is_free and (earlier_sample[member] or not is_first_pass) then
          reserve(member)
        end
      end
    end)
  end
  for _, group in next, groups do
    for _, member in ipairs(group) do
      sample.weights[member] = group.size / #group
    end
  end
  for _, member in ipairs(others) do
    chosen[#chosen + 1] = member
  end
  return chosen
end

---@param walk fastclass.Walk
---@param list fastclass.Root[]
local function traverse_stacks(walk, list)
  local function is_target(held)
    return rawequal(held, walk.target)
  end
  for _, root in ipairs(list) do
    -- The caller of `why` has the object in a variable, which is not the holder that it asks about.
    if not is_target(root.value) then
      if
        walk.target
        and root.name == "running function"
        and root.value
        and not walk.holder_of(root.value)
      then
        walk.filters[root.value] = is_target
      end
      walk.reach(root.value, root.name)
    end
  end
  walk.run()
end

---Walks all that is reachable.
---@param walk fastclass.Walk
---@param options fastclass.SearchOptions
---@param callers fastclass.Root[]
---@param sample fastclass.Sample is filled in
---@param earlier_sample? table<table, number>
function roots.traverse(walk, options, callers, sample, earlier_sample)
  -- These are listed before the walk, so that the finalizers that this may run change nothing that was read.
  local trace_constants = traces.constants()
  reach_global_roots(walk)
  -- Visit the globals first, so that a member such as `TheWorld` is named by its global.
  walk.run_level()
  local members = options.members
  local in_order = members and reserve_members(walk, members, sample, earlier_sample or {}) or {}
  walk.run()

  for _, member in ipairs(in_order) do
    local bytes_before = walk.bytes
    sample.outside = not sample.weights[member] and member or nil
    walk.run_from(member)
    if members and members.on_walked then
      members.on_walked(member, walk.bytes - bytes_before)
    end
  end
  sample.outside = nil

  for _, object in ipairs(options.last or {}) do
    walk.postponed[object] = nil
    if walk.holder_of(object) and walk.holder_of(object) ~= true then
      walk.run_from(object)
    end
  end

  if not options.pause then
    walk.reach(references.main_thread, "the main thread")
    traverse_stacks(walk, callers)
    -- This list grows as the stacks lead to more coroutines.
    for _, thread in ipairs(walk.waiting_threads) do
      traverse_stacks(walk, stacks.locals_of(thread, 0))
    end
  end
  local left_by_host = stacks.left_by_host()
  parts.read(left_by_host, walk.pause, function(step)
    for _, value in step, left_by_host do
      walk.reach(value, "the host's stack")
    end
  end)
  walk.run()
  for _, constant in ipairs(trace_constants) do
    walk.reach(constant, roots.TRACE)
  end
  walk.run()
  walk.run_from_weak_entries()
end

return roots
