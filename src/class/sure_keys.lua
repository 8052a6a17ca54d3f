-- Finds a class's sure keys on LuaJIT: the fields that its constructor always stores, read from the bytecode.
--
-- `literals.lua` makes instances with a node for each sure key. A node that the constructor has not filled could take a
-- list's item, which `pairs` would then give out of order. So a key is sure only if no jump or `return` can skip its
-- store, and no other code has had `self` before that. A base's constructor and a prop's setter are such code too, but
-- they can be read in turn.
local bytecode = require("vm.luajit_bytecode") --[[@as table]]
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local getfenv, getupvalue, insert = debug.getfenv, debug.getupvalue, table.insert
local constant, is_lua_function, read = bytecode.constant, bytecode.is_lua_function, bytecode.read

---Each key costs a trace some of the 500 constants that it may have, and so does each constructor.
local MAX_KEYS, MAX_CONSTRUCTORS = 16, 8
---The register of a function's first parameter.
local SELF = 0

---@class fastclass.Scan
---@field keys string[] in the order of their stores
---@field classes table[] the class, and each base whose constructor was read. Others could store other keys
---@field props? table
---@field is_handed_on boolean whether code that was not read may have `self` by now
---@field has_computed_key boolean whether a key other than a name is stored, such as a list's index
---@field seen? table<function, true> the bases' constructors and the setters that have been read

---The value that an instruction loads, for an upvalue, a global, or a field of one.
---@param func function
---@param position integer
---@param class? table whose constructor `func` is
---@return any
local function value_loaded_at(func, position, class)
  local opcode, a, b, c = read(func, position)
  local name = opcode and opcode.name
  if name == "UGET" then
    return getupvalue and select(2, getupvalue(func, c + 1))
  elseif name == "GGET" then
    return getfenv and rawget(getfenv(func), constant(func, c))
  elseif name ~= "TGETS" then
    return nil
  end
  local key, holder = constant(func, c), a == b and value_loaded_at(func, position - 1, class)
  -- In `self._base` and `Child._base` the holder does not exist yet.
  if key == "_base" and type(holder) ~= "table" then
    holder = class
  end
  return type(holder) == "table" and rawget(holder, key) or nil
end

---Looks at the instruction that copies `self` into `register`, as for a call.
---@param scan fastclass.Scan
---@param func function
---@param position integer
---@param register integer
---@param class? table
---@return table? base if this begins the call `base._ctor(self, ...)`
local function base_called_at(scan, func, position, register, class)
  local opcode, a, b, c = read(func, position - 1)
  if not opcode or a + bytecode.FIRST_ARGUMENT ~= register then
    return nil
  elseif opcode.name == "TGETS" and a == b and constant(func, c) == "_ctor" then
    local base = value_loaded_at(func, position - 2, class)
    return type(base) == "table" and base or nil
  end
  local callee = value_loaded_at(func, position - 1, class)
  if rawequal(callee, insert) or rawequal(callee, rawset) then
    scan.has_computed_key = true
  end
  return nil
end

---@param keys string[]
---@param key string
local function add_key(keys, key)
  local count = #keys
  for position = 1, count do
    if keys[position] == key then
      return
    end
  end
  if count < MAX_KEYS then
    keys[count + 1] = key
  end
end

local scan_function

---Goes on in a function that is given `self`.
---@param scan fastclass.Scan
---@param callee any
---@param base? table whose constructor it is
---@param is_sure boolean whether the call always happens
local function scan_callee(scan, callee, base, is_sure)
  local seen, classes = scan.seen or {}, scan.classes
  scan.seen = seen
  if not is_lua_function(callee) then
    scan.is_handed_on = true
  elseif not seen[callee] then
    seen[callee] = true
    if base and #classes == MAX_CONSTRUCTORS then
      scan.is_handed_on = true
    elseif base and not scan.is_handed_on then
      classes[#classes + 1] = base
    end
    scan_function(scan, callee, base, is_sure)
  end
end

---@param scan fastclass.Scan
---@param func function a Lua function whose first parameter is the instance
---@param class? table whose constructor it is
---@param is_sure boolean whether it is always called
function scan_function(scan, func, class, is_sure)
  local position, skipped_until = 1, 0
  -- The registers that hold a literal nil, which is no reason to give a key a node.
  local is_nil = {}
  -- The base whose constructor is about to be called, and the register that holds that.
  local base, base_register
  local opcode, a, b, c = read(func, position)
  while opcode do
    local name = opcode.name
    if name == "TSETS" and b == SELF and a ~= SELF and not base then
      local key, props = constant(func, c), scan.props
      local setter = props and rawget(props, key)
      if setter ~= nil then
        scan_callee(scan, setter, nil, false)
      elseif is_sure and position >= skipped_until and not scan.is_handed_on and not is_nil[a] then
        add_key(scan.keys, key)
      end
    elseif b == SELF and (name == "TSETV" or name == "TSETB") then
      scan.has_computed_key = true
      return
    elseif name == "MOV" and c == SELF and not base then
      base, base_register = base_called_at(scan, func, position, a, class), a - bytecode.FIRST_ARGUMENT
      scan.is_handed_on = scan.is_handed_on or not base
    elseif base and opcode.is_call and a == base_register then
      scan_callee(scan, rawget(base, "_ctor"), base, is_sure and position >= skipped_until)
      base = nil
    elseif
      a == SELF and (opcode.reads_a or opcode.writes_a)
      or b == SELF and opcode.reads_b and name ~= "TGETS" and name ~= "TGETV" and name ~= "TGETB"
      or c == SELF and opcode.reads_c
      or name == "FNEW" and bytecode.has_upvalues(constant(func, c))
    then
      scan.is_handed_on = true
    end

    if name == "KNIL" or name == "KPRI" and c == 0 then
      for register = a, name == "KNIL" and c or a do
        is_nil[register] = true
      end
    elseif is_nil[a] and (opcode.writes_a or name == "TSETS") then
      is_nil[a] = nil
    end
    if opcode.is_jump and c > skipped_until then
      skipped_until = c
    end
    is_sure, position = is_sure and not opcode.is_return, position + 1
    opcode, a, b, c = read(func, position)
  end
end

---@param class table
---@param props any
---@return string[]? keys nil if the class is to make its instances as class.lua does
---@return table[] classes those whose `_ctor` must stay as it is now, for the keys to be sure
return function(class, props)
  local constructor = rawget(class, "_ctor")
  ---@type fastclass.Scan
  local scan =
    { keys = {}, classes = { class }, props = props, is_handed_on = false, has_computed_key = false }
  if not is_lua_function(constructor) or props ~= nil and type(props) ~= "table" then
    return nil, scan.classes
  end
  scan_function(scan, constructor, class, true)
  return not scan.has_computed_key and scan.keys or nil, scan.classes
end
