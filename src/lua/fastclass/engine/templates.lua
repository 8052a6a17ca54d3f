-- How native engines make instances at their final size: from a table that has the right keys.

-- Lua 5.1 gives a key a node even when `__newindex` takes the write.
local PROPS_TAKE_NODES = _VERSION == "Lua 5.1"

---@param engine fastclass.Engine
---@return fastclass.Specialize
return function(engine)
  return function(fields, prop_names)
    local count, room = 0, 1
    for _ in next, fields do
      count = count + 1
      room = count > room and room * 2 or room
    end
    if count == 0 then
      return engine.allocate, false
    end

    local template = engine.table_with_room(room)
    -- Every access to a prop starts with this key. The first key in leads its collision chain.
    if fields._ then
      template._ = true
    end
    for name, is_early in next, fields do
      if is_early then
        template[name] = true
      end
    end
    for name in next, fields do
      template[name] = true
    end
    if PROPS_TAKE_NODES and prop_names then
      for position = 1, math.min(#prop_names, room - count) do
        template[prop_names[position]] = true
      end
    end
    return engine.allocate, template
  end
end
