-- A few lines that stand for the game, for the specs of the mod. Each spec runs this in a process of its own, which
-- then has these globals. The clock moves only as `spend` and `CLOCK_STEP` say.
-- luacheck: ignore 111 112 113 121 122
dofile("lua_tests/model/class.lua")
local compile, setfenv, real_print = rawget(_G, "loadstring") or load, rawget(_G, "setfenv"), print
local said, files, now = {}, {}, 0

package.path, package.cpath, kleiloadlua, ModManager, CLOCK_STEP = "", "", loadfile, { mods = {} }, 0

function os.clock()
  now = now + CLOCK_STEP
  return now
end

function spend(seconds)
  now = now + seconds
end

function print(line)
  said[#said + 1] = line
end

-- Prints what has been said since the last time.
function hear()
  real_print(table.concat(said, "\n"))
  said = {}
end

function forget()
  said = {}
end

function run(source, name, environment)
  local main = assert(compile(source, name, "t", environment or _G))
  files[name] = true
  return (setfenv and setfenv(main, environment or _G) or main)()
end

function kleifileexists(path)
  return files[path]
end

function add_mod(root, name, options)
  local mod = { GLOBAL = _G, MODROOT = root, modinfo = { name = name }, Class = Class }
  function mod.GetModConfigData(option)
    return (options or {})[option]
  end
  function mod.AddSimPostInit(action)
    action()
  end
  table.insert(ModManager.mods, mod)
  return mod
end

-- Loads the fastclass mod.
function start(options, main_files, folder)
  local mod = add_mod("build/mods/" .. (folder or "fastclass") .. "/", "fastclass", options)
  for _, file in ipairs(main_files or { "modworldgenmain.lua", "modmain.lua" }) do
    run(io.open(mod.MODROOT .. file):read("*a"), "@" .. mod.MODROOT .. file, mod)
  end
end

-- Adds a mod whose one file sees the game's globals. What that returns is kept, as a postinit is.
function other_mod(name, source, file)
  local mod = add_mod("../mods/" .. name .. "/", name)
  mod.kept = run(source, mod.MODROOT .. (file or "modmain.lua"))
  return mod.kept, mod
end

run(
  [[
  Ents, Prefabs, Hooks = {}, {}, {}
  Periodic = Class(function(self, fn, id, ...) self.fn, self.id, self.arg = fn, id, { ... } end)
  function Periodic:Cancel() self.list[self] = nil end
  local function new_scheduler()
    return { attime = { {} }, ExecutePeriodic = function(self, _, fn, ...)
      local task = Periodic(fn, ...)
      task.list, self.attime[1][task] = self.attime[1], true
      return task
    end }
  end
  scheduler, staticScheduler = new_scheduler(), new_scheduler()

  local guid = 100
  EntityScript = Class(function(self, prefab)
    guid = guid + 1
    self.GUID, self.prefab, self.components, Ents[guid] = guid, prefab, {}, self
  end)
  function EntityScript:IsValid() return Ents[self.GUID] ~= nil end
  function EntityScript:DoPeriodicTask(fn, ...)
    self.pendingtasks = self.pendingtasks or {}
    self.pendingtasks[scheduler:ExecutePeriodic(0, fn, self.GUID, self, ...)] = true
  end
  function EntityScript:ListenForEvent(event, fn)
    self.event_listeners = self.event_listeners or {}
    self.event_listeners[event] = self.event_listeners[event] or { [self] = {} }
    table.insert(self.event_listeners[event][self], fn)
  end
  function EntityScript:WatchWorldState(_, listener) NewDay = listener end
  function Removed(prefab) local inst = EntityScript(prefab) Ents[inst.GUID] = nil return inst end
  function GetDebugEntity() return TheWorld.selected end
  TheWorld = EntityScript("world")

  function StaticUpdate() for task in pairs(staticScheduler.attime[1]) do task.fn() end end
  function Update() for task in pairs(scheduler.attime[1]) do task.fn(task.arg[1]) end end]],
  "scripts/game.lua"
)
