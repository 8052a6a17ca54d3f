-- Finds the entries of weak tables that keep themselves alive.
--
-- An entry of a table with weak keys, or with weak values, has a weak part and a strong part. The collector marks every
-- strong part, and then removes the entries whose weak part was not marked. So an entry whose strong part leads back
-- to its weak part stays for ever, while any other goes a few collections after its weak part was dropped. Weak keys
-- are the exception from Lua 5.2 on: their values are marked only once the key is.
--
-- This does what those collections would do, on the objects that the walk has not reached.
local references = require("tracking.search.references")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---An entry that outlasts this many collections is taken to stay.
local MOST_COLLECTIONS = 16

---@param walk fastclass.Walk
---@param is_removed table<any, true> the weak parts whose entries earlier collections have removed
---@return table<any, true> is_marked
---@return any[] weak_parts of the entries whose strong part was marked in any case
local function mark_all(walk, is_removed)
  local is_marked, pending, count, weak_parts, values_under = {}, {}, 0, {}, {}
  local object, weak_keys, weak_values

  local function mark(held)
    if references.IS_OBJECT[type(held)] and not (is_marked[held] or walk.holder_of(held)) then
      count = count + 1
      is_marked[held], pending[count] = true, held
    end
  end

  local function visit(held, relation, key)
    local weak_part = weak_keys and relation == "field" and key
      or weak_values and relation == "key" and rawget(object, held)
    if
      not (weak_part and references.IS_OBJECT[type(held)])
      or walk.holder_of(weak_part)
      or not references.is_collectable(weak_part)
    then
      mark(held)
    elseif weak_keys and runtime.has_ephemerons and not is_marked[weak_part] then
      values_under[weak_part] = { held, values_under[weak_part] }
    elseif not is_removed[weak_part] then
      weak_parts[#weak_parts + 1] = weak_part
      mark(held)
    end
  end

  for _, weak in ipairs(walk.weak_tables) do
    count = count + 1
    pending[count] = weak
  end
  while count > 0 do
    object, count = pending[count], count - 1
    weak_keys, weak_values =
      references.weakness_of(type(object) == "table" and references.metatable_of(object))
    references.visit_all(object, visit, walk.pause)
    local link = values_under[object]
    while link do
      mark(link[1])
      link = link[2]
    end
    walk.count_work()
  end
  return is_marked, weak_parts
end

---@param walk fastclass.Walk
---@return table<any, true> is_kept the objects that the walk has not reached, but that its weak tables keep alive
return function(walk)
  local is_removed, is_kept = {}, {}
  for _ = 1, MOST_COLLECTIONS do
    local has_removed_any = false
    local is_marked, weak_parts = mark_all(walk, is_removed)
    is_kept = is_marked
    for _, weak_part in ipairs(weak_parts) do
      if not is_marked[weak_part] then
        is_removed[weak_part], has_removed_any = true, true
      end
      walk.count_work()
    end
    if not has_removed_any then
      break
    end
  end
  return is_kept
end
