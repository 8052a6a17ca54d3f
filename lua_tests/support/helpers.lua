local originals = require("lua_tests.support.originals")

local helpers = {
  is_luajit = rawget(_G, "jit") ~= nil,
  unpack = rawget(table, "unpack") or rawget(_G, "unpack"),
}

-- HEAP=1 runs the specs on fastclass.heap.
if os.getenv("HEAP") == "1" then
  assert(require("fastclass.heap").enable())
end

helpers.is_puc51 = _VERSION == "Lua 5.1" and not helpers.is_luajit

-- The implementation under test: the oracle if SUBJECT=model, else whatever `require` finds.
function helpers.subject()
  return os.getenv("SUBJECT") == "model" and originals.class() or require("fastclass")
end

-- Likewise for each kind of cocos2d-x's class().
function helpers.cocos()
  return os.getenv("SUBJECT") == "model" and originals.cocos("functions.lua") or helpers.part("cocos")
end

function helpers.legacy_cocos()
  return os.getenv("SUBJECT") == "model" and originals.cocos("extern.lua") or helpers.part("cocos.legacy")
end

function helpers.quick_cocos()
  return os.getenv("SUBJECT") == "model" and originals.cocos("quick.lua") or helpers.part("cocos.quick")
end

-- A submodule. The single file offers them once it is loaded.
function helpers.part(name)
  require("fastclass")
  return (require("fastclass." .. name))
end

-- An internal module, such as "class.sure_keys" for src/class/sure_keys.lua.
function helpers.internal(name)
  return package.preload["fastclass " .. require("fastclass")._VERSION](name)
end

-- Runs source text, with these arguments as its `...`.
function helpers.evaluate(source, ...)
  return assert((rawget(_G, "loadstring") or load)(source))(...)
end

function helpers.nothing() end

-- Grows the Lua stack, so that the VM has to move it.
function helpers.deepen(levels)
  return levels > 0 and helpers.deepen(levels - 1) + 1 or 0
end

-- Gives busted's `it` if the condition holds, else a stand-in that skips and says why.
function helpers.it_if(condition, why_not, it, pending)
  return condition and it or function(name)
    pending(name .. " (skipped: " .. why_not .. ")")
  end
end

-- The error that calling `action` raises.
function helpers.error_of(action, ...)
  local succeeded, problem = pcall(action, ...)
  assert(not succeeded, "expected an error")
  return problem
end

-- A function, and the list in which it notes the arguments of each call.
function helpers.recorder()
  local calls = {}
  return function(...)
    calls[#calls + 1] = { n = select("#", ...), ... }
  end, calls
end

function helpers.sorted_keys(source)
  local keys = {}
  for key in next, source do
    keys[#keys + 1] = tostring(key)
  end
  table.sort(keys)
  return keys
end

-- The position and value of an upvalue.
function helpers.upvalue(closure, wanted)
  for position = 1, 255 do
    local name, value = debug.getupvalue(closure, position)
    if name == wanted then
      return position, value
    end
  end
  error("no upvalue named " .. wanted)
end

-- Whether the subject makes instances from key templates, as only the direct engine does.
function helpers.presizes()
  return helpers.subject().engine == "direct"
end

-- The key template that a class has now. `class` may also be the `new` of a cocos class.
function helpers.key_template(class)
  local construct = type(class) == "function" and class or getmetatable(class).__call
  return select(2, helpers.upvalue(construct, "sizes")).template
end

local function has_only_named_fields(object)
  for key in next, object do
    if type(key) ~= "string" then
      return false
    end
  end
  local count = #helpers.sorted_keys(object)
  return count > 0 and count <= 128
end

-- Makes instances until the class takes the path of a hot class, and returns the class.
function helpers.warmed(class, ...)
  local latest
  for _ = 1, 40 do
    latest = class(...)
  end
  if helpers.presizes() and has_only_named_fields(latest) then
    assert(helpers.key_template(class), "the class has no key template")
  end
  return class
end

-- A value whose collection calls `finalize`.
function helpers.finalizable(finalize)
  local newproxy = rawget(_G, "newproxy")
  if not newproxy then
    return setmetatable({}, { __gc = finalize })
  end
  local proxy = newproxy(true)
  getmetatable(proxy).__gc = finalize
  return proxy
end

-- Compiled traces hold constants, finalized objects need a second cycle, and each cycle only halves
-- the VM's own buffers.
function helpers.collect()
  if helpers.is_luajit then
    rawget(_G, "jit").flush()
  end
  collectgarbage()
  repeat
    local before = collectgarbage("count")
    collectgarbage()
  until collectgarbage("count") >= before
end

-- How many bytes stay in use after `action`, whose result is kept until then. LuaJIT's compiler is off meanwhile:
-- its buffers never shrink, and grow by up to 100 KB by the luck of a trace.
function helpers.bytes_kept(action)
  local jit = rawget(_G, "jit") or { on = helpers.nothing, off = helpers.nothing }
  helpers.collect()
  local before = collectgarbage("count")
  jit.off()
  local succeeded, kept = pcall(action)
  jit.on()
  assert(succeeded, kept)
  helpers.collect()
  return (collectgarbage("count") - before) * 1024, kept
end

return helpers
