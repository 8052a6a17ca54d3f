-- Finds benchmark suites, and what they have in common.
--
-- A suite returns its contenders as a list of { name, make }; the first is the baseline. `make()`
-- returns a list of { name, run }, or nil and the reason if the contender is not available. `run()`
-- does a fixed amount of work and returns a checksum, which is the same for every contender.
-- What is compared is the time of a run, unless the list has a function `cost(run)`.
local originals = require("lua_tests.support.originals")

local suites = { names = {} }
for name in ("class scale memory libraries tracking cocos template ecs ecs_scale"):gmatch("%S+") do
  table.insert(suites.names, name)
end

-- Runs a file anew, so that contenders share no bytecode and no traces.
function suites.fresh(path, ...)
  return assert(loadfile(path))(...)
end

-- Likewise for source text.
function suites.run(source, ...)
  return assert((rawget(_G, "loadstring") or load)(source))(...)
end

-- The contenders of a suite whose `make` takes a class.lua or its replacement.
function suites.against_class_lua(make)
  return {
    {
      "class.lua",
      function()
        return make(originals.class())
      end,
    },
    {
      "fastclass",
      function()
        return make(require("fastclass"))
      end,
    },
  }
end

-- A contender whose `make` takes someone else's module, from Lua's path or the folder LIBRARIES.
function suites.library(name, module, make)
  return {
    name,
    function()
      local path, folder = package.path, os.getenv("LIBRARIES") or ""
      if folder ~= "" then
        for place in ("? ?/? ?/init lua-?/src/? tiny-ecs/? Concord/? Concord/?/init ?.lua/?"):gmatch("%S+") do
          package.path = ("%s/%s.lua;%s"):format(folder, place, package.path)
        end
      end
      local found, library = pcall(require, module)
      package.path = path
      if not found then
        return nil, library:match("[^\n]*") .. " (LIBRARIES names the folder with other libraries)"
      end
      return make(library)
    end,
  }
end

function suites.load(name)
  return suites.fresh("benches/suites/" .. name .. ".lua")
end

return suites
