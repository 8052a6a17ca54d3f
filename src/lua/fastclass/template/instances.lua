-- Makes the instances of a script at their final size, and where tracking sees them.
local allocate_generally = require("fastclass.engine.allocators").general
local shapes = require("fastclass.shapes")

---The metatable that the instances of one script share.
---@class fastclass.ScriptMetatable
---@field __index table
---@field [1] fastclass.Allocate
---@field [2] fastclass.Shape

local instances = {}

---@param index_for fun(script: table): table where the instances of a script look up what they lack
---@return fun(script: table): table, fastclass.ScriptMetatable?
function instances.maker(index_for)
  -- Each value leads to its key, so on Lua 5.1 weak keys alone would keep every script.
  ---@type table<table, fastclass.ScriptMetatable>
  local metatables = setmetatable({}, { __mode = "kv" })

  ---The second result asks for a call to `learn`, once the instance has its fields.
  return function(script)
    local metatable = metatables[script]
    if not metatable then
      local origin = script.OnSpawn or script.OnInit or script.OnShutDown or script.OnDestroy
      local allocate, shape = shapes.start(script, type(origin) == "function" and origin or nil)
      metatable = { allocate, shape, __index = index_for(script) }
      metatables[script] = metatable
    end
    local shape = metatable[2]
    local instance = metatable[1](nil, shape, metatable)
    if instance then
      return instance
    end
    return allocate_generally(nil, shape, metatable), shape[3] <= 0 and metatable or nil
  end
end

---@param metatable fastclass.ScriptMetatable
---@param instance table
function instances.learn(metatable, instance)
  metatable[1] = shapes.learn(metatable[2], instance)
end

return instances
