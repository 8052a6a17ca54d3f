-- Reads the bytecode of a Lua function on LuaJIT. The module is false where that cannot be done.
--
-- An instruction has an opcode and the operands A, B and C, or A and a wider D. A function's parameters are its first
-- registers. The names here are those of lj_bc.h. Their numbers differ between builds, and a host may lack `jit.vmdef`,
-- so they are learnt from tiny functions.
local host = require("support.host")
local runtime = require("support.runtime")

local util = host.has("pcall") and runtime.jit_util()
if not (util and util.funcbc and util.funck and util.funcuvname) then
  return false
end
local funcbc, funck, funcuvname = util.funcbc, util.funck, util.funcuvname

runtime.jit_off(true, true)

---@class fastclass.Opcode
---@field name? string for the opcodes in PROBES
---@field has_b boolean whether it has the operands B and C, in place of D
---@field reads_a boolean whether A is a register that it reads
---@field reads_b boolean
---@field reads_c boolean the same for C, or D
---@field writes_a boolean whether it sets register A, and perhaps some after that
---@field is_jump boolean
---@field is_call boolean the function is in register A
---@field is_return boolean

---Modes, which say what an operand is.
local NONE, DESTINATION, FIRST_OF_RANGE, REGISTER, JUMP = 0, 1, 2, 3, 13

-- stylua: ignore
---Under each name, a function and the position at which it has that instruction. None is ever called.
local PROBES = {
  MOV = { function(f) f(f) end, 1 },
  CALL = { function(f) f() end, 2 },
  CALLM = { function(f, ...) f(...) end, 3 },
  CALLT = { function(f) return f() end, 2 },
  CALLMT = { function(f, ...) return f(...) end, 3 },
  RET0 = { function() end, 1 },
  RETM = { function(...) return ... end, 2 },
  KPRI = { function() return nil end, 1 },
  KNIL = { function() local a, b return a, b end, 1 }, -- luacheck: ignore 221
  UGET = { function() return host end, 1 },
  GGET = { function() return pairs end, 1 },
  FNEW = { function() return function() end end, 1 },
  TGETS = { function(t) return t.key end, 1 },
  TGETV = { function(t) return t[t] end, 1 },
  TGETB = { function(t) return t[1] end, 1 },
  TSETS = { function(t) t.key = t end, 1 },
  TSETV = { function(t) t[t] = t end, 1 },
  TSETB = { function(t) t[1] = t end, 1 },
}

---@type table<integer, string>
local names = {}
for name, probe in next, PROBES do
  names[funcbc(probe[1], probe[2]) % 256] = name
end

---A return that has been compiled is replaced by an instruction that enters its trace, and that has the same modes.
local _, RETURN_MODES = funcbc(PROBES.RET0[1], 1)

---@param name? string
---@param modes integer three bits for A, then four each for B and C
---@return fastclass.Opcode
local function describe(name, modes)
  local a, b, c = modes % 8, (modes % 128 - modes % 8) / 8, (modes % 2048 - modes % 128) / 128
  local is_tail_call = name == "CALLT" or name == "CALLMT"
  return {
    name = name,
    has_b = b ~= NONE,
    reads_a = a == REGISTER,
    reads_b = b == REGISTER,
    reads_c = c == REGISTER,
    writes_a = a == DESTINATION or a == FIRST_OF_RANGE,
    is_jump = c == JUMP,
    is_call = is_tail_call or name == "CALL" or name == "CALLM",
    is_return = is_tail_call or name == "RETM" or modes == RETURN_MODES,
  }
end

---@type table<integer, fastclass.Opcode>
local opcodes = {}

local bytecode = {}

---@param value any
---@return boolean
function bytecode.is_lua_function(value)
  return type(value) == "function" and (pcall(funcbc, value, 0))
end

---@param func function a Lua function
---@param position integer from 1
---@return fastclass.Opcode? opcode nil after the last instruction
---@return integer a
---@return integer b
---@return integer c or D. For a jump, the position that it goes to
function bytecode.read(func, position)
  local instruction, modes = funcbc(func, position)
  if not instruction then
    return nil, 0, 0, 0
  end
  -- From the lowest byte up, an instruction has its opcode, A, C and B.
  local number, low = instruction % 256, instruction % 65536
  local opcode = opcodes[number]
  if not opcode then
    opcode = describe(names[number], modes)
    opcodes[number] = opcode
  end
  local a, d = (low - number) / 256, (instruction - low) / 65536 % 65536
  if opcode.has_b then
    local c = d % 256
    return opcode, a, (d - c) / 256, c
  end
  return opcode, a, 0, opcode.is_jump and position + d - 32767 or d
end

---@param func function
---@param operand integer
---@return any constant the string that the operand names, or for FNEW the new function's prototype
function bytecode.constant(func, operand)
  return funck(func, -1 - operand)
end

---@param prototype any
---@return boolean
function bytecode.has_upvalues(prototype)
  return funcuvname(prototype, 0) ~= nil
end

do
  local _, callee = bytecode.read(PROBES.MOV[1], 1)
  local _, argument = bytecode.read(PROBES.MOV[1], 2)
  ---How many registers after the called function its first argument comes.
  bytecode.FIRST_ARGUMENT = argument - callee
end

return bytecode
