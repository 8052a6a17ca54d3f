-- Building blocks for standing in for the game's C++ side.
local stubs = {}

function stubs.nothing() end

function stubs.empty()
  return {}
end

-- A function that returns these values, at most four.
function stubs.const(...)
  local first, second, third, fourth = ...
  if select("#", ...) == 1 then
    return function()
      return first
    end
  end
  return function()
    return first, second, third, fourth
  end
end

stubs.yes, stubs.no, stubs.zero = stubs.const(true), stubs.const(false), stubs.const(0)

-- The metatable of an engine type: the listed methods are real, and any other does nothing.
function stubs.engine_type(methods)
  methods = methods or {}
  setmetatable(methods, {
    __index = function(_, key)
      if type(key) == "string" and key:find("^%u") then
        methods[key] = stubs.nothing
        return stubs.nothing
      end
    end,
  })
  return { __index = methods }
end

function stubs.singleton(methods)
  return setmetatable({}, stubs.engine_type(methods))
end

function stubs.words(text)
  return text:gmatch("%S+")
end

return stubs
