-- A few lines that stand for the game, for the specs of the mod. Each spec runs this in a process of its own, which
-- then has these globals. The clock moves only as `spend` and `CLOCK_STEP` say, and in steps of `CLOCK_GRAIN`.
-- luacheck: ignore 111 112 113 121 122
dofile("lua_tests/model/class.lua")
local compile, setfenv, real_print = rawget(_G, "loadstring") or load, rawget(_G, "setfenv"), print
local said, files, now = {}, {}, 0
local registry, REFERENCES = debug.getregistry(), { Update = 1001, StaticUpdate = 1002 }

package.path, package.cpath, ModManager, CLOCK_STEP, CLOCK_GRAIN = "", "", { mods = {} }, 0, false

function os.clock()
  now = now + CLOCK_STEP
  return CLOCK_GRAIN and now - now % CLOCK_GRAIN or now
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
  files[name or false] = true
  return (setfenv and setfenv(main, environment or _G) or main)()
end

function kleiloadlua(path)
  return files[path] and compile("") or (loadfile(path))
end

function kleifileexists(path)
  return files[path]
end

function add_mod(root, name, options)
  local mod = { GLOBAL = _G, MODROOT = root, modinfo = { name = name }, Class = Class, Prefabs = {} }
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

-- Adds a mod whose one file sees the game's globals, and its own environment as `env`. What the file returns is kept, as a
-- postinit is. The prefabs that it has put in `env.Prefabs` are registered.
function other_mod(name, source, file)
  local mod = add_mod("../mods/" .. name .. "/", name)
  env = mod
  mod.kept = run(source, mod.MODROOT .. (file or "modmain.lua"))
  env = nil
  for prefab, definition in pairs(mod.Prefabs) do
    Prefabs[prefab] = definition
  end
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

-- The engine takes these references once, and never looks at the globals again.
for name, reference in pairs(REFERENCES) do
  registry[reference] = _G[name]
end

function engine_function(name)
  return registry[REFERENCES[name]]
end

-- Frames come also while the world is paused.
function frames(count)
  for _ = 1, count do
    engine_function("StaticUpdate")()
  end
end

function ticks(count)
  for _ = 1, count do
    engine_function("Update")(1 / 30)
    frames(1)
  end
end
