-- Boots Don't Starve Together's scripts on a stub engine, and plays a world.
--
--   lua5.1 benches/game/run.lua SCRIPTS_FOLDER SETUP
--
-- SETUP is one of those in setups.lua. Standard output is the same for all of them, and figures go
-- to standard error. Environment: ENTS (2000), TICKS (100), VERBOSE, STABLE for LuaJIT, and for race.py
-- HEAP (default or small_pages) and PACED.
local checksum = require("benches.game.checksum")
local engine = require("benches.game.engine")
local ordering = require("benches.game.ordering")
local setups = require("benches.game.setups")
local world = require("benches.game.world")

local scripts = assert(arg[1], "name the folder with the game's scripts")
local setup = assert(setups[arg[2]], "name a setup from setups.lua")

local is_paced, heap = os.getenv("PACED"), os.getenv("HEAP")
local stdin, stderr = io.stdin, io.stderr

local function wait_for_the_others()
  if is_paced then
    stderr:write("waiting\n")
    stdin:read()
  end
end

local function measure(phase, work, count)
  collectgarbage()
  wait_for_the_others()
  local kilobytes = collectgarbage("count")
  -- Nothing else calls difftime, so callgrind can cut its counts here.
  os.difftime(0, 0)
  local started = os.clock()
  work(count)
  local seconds = os.clock() - started
  os.difftime(0, 0)
  collectgarbage()
  io.stderr:write(("%s %.3f s %.0f KB\n"):format(phase, seconds, collectgarbage("count") - kilobytes))
end

if heap then
  assert(require("fastclass.heap").enable({ huge_pages = heap ~= "small_pages" }))
end
ordering.install(os.getenv("STABLE"))
engine.install(scripts, setup.mods_folder)
setup.before_boot()
_G.kleiloadlua("scripts/main.lua")()
engine.take_references()
ordering.rank_tasks()
world.create()
world.load_content(scripts, not is_paced)

local classes = 0
for _ in pairs(_G.ClassRegistry) do
  classes = classes + 1
end
io.write("classes ", classes, "\n")

measure("spawn", world.populate, tonumber(os.getenv("ENTS")) or 2000)
if setup.before_play then
  setup.before_play()
end
measure("tick", world.play, tonumber(os.getenv("TICKS")) or 100)
wait_for_the_others()
io.write(checksum(), "\n")
if setup.after_play then
  setup.after_play()
end
