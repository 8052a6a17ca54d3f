-- Compares fastclass with the originals (or their models) on random programs: OPERATIONS on Class,
-- and a quarter as many on each other part.
--
--   lua lua_tests/fuzz/run.lua OPERATIONS [FIRST_SEED]
require("lua_tests.support.helpers")
local compare = require("lua_tests.fuzz.compare")
local originals = require("lua_tests.support.originals")
local fastclass = require("fastclass")
local tracking = require("fastclass.tracking")

local LENGTH = 2000
local count, first_seed = assert(tonumber(arg[1]), "how many operations?"), tonumber(arg[2]) or 1

local function run(title, wanted, operations_name, original, subject)
  local operations = require("lua_tests.fuzz." .. operations_name)
  local seed, done, successes = first_seed, 0, 0
  while done < wanted do
    if _VERSION >= "Lua 5.4" then
      collectgarbage(seed % 2 == 0 and "generational" or "incremental")
    end
    tracking[seed % 3 == 0 and "start" or "stop"]()
    local length = math.min(LENGTH, wanted - done)
    successes = successes + compare(operations, original, subject, seed, length)
    done, seed = done + length, seed + 1
  end
  -- Programs that mostly fail would compare little. One that is cut short may be unlucky.
  assert(successes > done / 2 or done < LENGTH, "too few operations succeeded")
  local summary = "%s, %s engine, %s: %d random operations agree (%d raised errors)"
  print(summary:format(_VERSION, fastclass.engine, title, done, done - successes))
end

local quarter = math.ceil(count / 4)
run("Class", count, "class_operations", originals.class(), fastclass)
if fastclass.engine == "direct" and count >= LENGTH then
  assert(
    require("lua_tests.fuzz.class_operations").presized > count / 1000,
    "too few classes got a key template"
  )
end
run("cocos", quarter, "cocos_operations", originals.cocos("functions.lua"), require("fastclass.cocos"))
run("legacy", quarter, "cocos_operations", originals.cocos("extern.lua"), require("fastclass.cocos.legacy"))
run("quick", quarter, "cocos_operations", originals.cocos("quick.lua"), require("fastclass.cocos.quick"))
run("ecs", quarter, "ecs_operations", require("lua_tests.model.ecs"), require("fastclass.ecs"))
run(
  "template",
  quarter,
  "template_operations",
  require("lua_tests.model.template"),
  require("fastclass.template")
)
fastclass.install({ generation = "older" })
run("older Class", quarter, "class_operations", originals.older_class(), fastclass)
