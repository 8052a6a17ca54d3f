-- fastclass.heap under C hosts, which scripts/test/odd_hosts.sh builds.
local process = require("lua_tests.support.process")

local PRELUDE = [[
  local host, heap = require("host"), require("fastclass.heap")
  local WORK = [=[
    assert(require("fastclass.heap").enable())
    Kept = Kept or {}
    local filler = ("x"):rep(3000)
    for step = 1, 3000 do
      local place = step * 7 % 500 + 1
      assert(not Kept[place] or Kept[place].text == tostring(Kept[place][1]))
      Kept[place] = { step, text = tostring(step), filler:sub(1, step) }
    end]=]
  local function kilobytes(field)
    for line in io.lines("/proc/self/status") do
      if line:find(field) then return tonumber(line:match("%d+")) end
    end
  end
]]

local HAS_LUAJIT = os.getenv("INTERPRETERS"):find("luajit")
local hosts = { ["luajit-gc64"] = HAS_LUAJIT and "luajit" }
for _, version in ipairs(process.words("STOCK_LUAS")) do
  hosts[version .. "-counting"] = "lua" .. version:gsub("%.", "")
end

local function run_on(host, program)
  return process.lua(
    PRELUDE .. program,
    { LUA = ".tools/odd/" .. host, LUA_CPATH = "build/" .. (hosts[host] or "luajit") .. "/?.so" }
  )
end

for host in pairs(hosts) do
  describe("the heap on " .. host, function()
    local function holds(name, program)
      it(name, function()
        assert.equal("true\n", run_on(host, program))
      end)
    end

    holds(
      "does nothing until it is enabled, and is enabled once",
      [[
      local before, old = heap.stats(), { ("old"):rep(9) }
      assert(heap.enable({ huge_pages = false }) == true and coroutine.wrap(heap.enable)() == true)
      for position = 2, 5000 do old[position] = { position } end
      local after = heap.stats()
      print(before.in_use + before.reserved == 0 and after.in_use > 200000 and after.reserved >= after.in_use
        and old[1] == ("old"):rep(9))]]
    )

    holds(
      "gives memory back to the system",
      [[
      heap.enable()
      local kept, before = {}, kilobytes("VmRSS")
      -- Lua 5.1 hashes only some characters of a long string, so these differ all along.
      for position = 1, 60000 do kept[position] = ("%05d"):format(position):rep(8):rep(25) end
      local most = kilobytes("VmRSS") - before
      for position = 1, 60000 do kept[position] = position % 2000 == 0 and kept[position] end
      collectgarbage() collectgarbage()
      print(most > 50000 and kilobytes("VmRSS") - before < most / 3 and heap.stats().reserved < 2 ^ 24)]]
    )

    holds(
      "runs out of memory with Lua's usual error",
      [[
      heap.enable()
      host.limit_memory(2 ^ 24)
      local _, problem = pcall(function() local list while true do list = { list } end end)
      collectgarbage()
      assert((loadstring or load)(WORK))()
      host.limit_memory()
      print(problem == "not enough memory")]]
    )

    holds(
      "refuses where the system gives it no memory",
      [[
      host.limit_memory(2 ^ 20)
      local enabled, reason = heap.enable()
      host.limit_memory()
      print(enabled == nil and reason:find("no memory") and heap.stats().reserved == 0 and heap.enable()
        and collectgarbage() and collectgarbage() and heap.stats().reserved > 0)]]
    )

    holds(
      "serves many states on many threads, and is gone with each",
      [[
      assert(host.run_states(WORK, 4, 3, true) == 0)
      local before = kilobytes("VmRSS")
      print(host.run_states(WORK, 4, 8, true) == 0 and kilobytes("VmRSS") - before < 16000 and heap.stats().reserved == 0)]]
    )

    holds(
      "follows a state from thread to thread, in bounded memory, and is gone with it",
      [[
      local function move_about() assert(host.run_moving(WORK, 6) == 0 and host.run_moving(WORK, 6, true) == 0) end
      move_about() move_about()
      local before = kilobytes("VmSize")
      for _ = 1, 15 do move_about() end
      print(kilobytes("VmSize") - before < 8000)]]
    )

    holds(
      "is freed by a lua_close on another thread, while the thread that enabled it lives on",
      [[
      local program = 'assert(require("fastclass.heap").enable()) Level = {} for i = 1, 2e5 do Level[i] = { x = i } end'
      host.run_moving("", 1)
      local before = kilobytes("RssAnon")
      print(host.run_moving(program, 0, true) == 0 and kilobytes("RssAnon") - before < 8000)]]
    )

    holds(
      "leaves nothing behind a closed state, even if a coroutine enabled it",
      [[
      local program = 'assert(coroutine.wrap(require("fastclass.heap").enable)()) Kept = { {}, {} }'
      host.run_states(program, 1, 5, true)
      local before = kilobytes("VmSize")
      print(host.run_states(program, 1, 60, true) == 0 and kilobytes("VmSize") - before < 1000)]]
    )

    if host ~= "luajit-gc64" then
      holds("is right when many threads call it at once", 'dofile("lua_tests/heap/threads.lua")')

      holds(
        "is released once the blocks that outlived its state are freed",
        [[
        host.outlive(WORK) host.outlive(WORK)
        local before = kilobytes("VmSize")
        for _ = 1, 20 do assert(host.outlive(WORK)) end
        print(kilobytes("VmSize") - before < 8000)]]
      )

      holds(
        "works under a later allocator that passes on the wrong ud",
        [[
        local work = (loadstring or load)(WORK)
        work() host.wrap_allocator(0, true) work()
        Kept = nil collectgarbage()
        print(heap.stats().in_use < 200000)]]
      )
    end

    holds(
      "aligns every block as malloc does",
      [[
      heap.enable()
      local sum = 0
      for size = 1, 1280 do sum = sum + host.misalignment(size) end
      print(sum == 0)]]
    )

    holds(
      "does not rely on the old size of a block",
      [[
      heap.enable()
      print(host.grow_blindly(40) == "header" and host.grow_blindly(900) == "header" and host.grow_blindly(2 ^ 23) == "header")]]
    )

    holds(
      "refuses under a memory limit that has no ud, and can be enabled when that is gone",
      [[
      host.wrap_allocator(2 ^ 22)
      local enabled, reason = heap.enable()
      local fits = pcall(function() local list for _ = 1, 200000 do list = { list } end end)
      host.unwrap_allocator()
      assert(enabled == nil and reason:find("allocator of its own") and not fits)
      assert((loadstring or load)(WORK))()
      collectgarbage() collectgarbage()
      print(heap.stats().in_use > 0)]]
    )

    holds(
      "is found under a profiler that came later",
      [[
      assert((loadstring or load)(WORK))()
      host.wrap_allocator()
      local before = heap.stats()
      print(before.in_use > 0 and heap.enable() == true and heap.stats().reserved == before.reserved)]]
    )

    holds(
      "refuses once LuaLanes is configured",
      [[
      package.loaded.lanes_core = {}
      local enabled, reason = heap.enable()
      package.loaded.lanes_core.configure = print
      assert(enabled == nil and reason:find("LuaLanes") and heap.enable())
      package.loaded.lanes_core.configure = nil
      print(heap.enable())]]
    )

    holds(
      "works on both sides of a fork",
      [[
      local work = (loadstring or load)(WORK)
      work()
      print(host.run_forked(work) and not host.run_forked(error) and pcall(work))]]
    )

    holds(
      "outlasts the library, for finalizers that run when the state closes",
      [[
      local function finalize() local made = {} for size = 1, 99 do made[size] = ("x"):rep(size) end print(#made == 99) end
      Last = newproxy and newproxy(true) or setmetatable({}, { __gc = finalize })
      getmetatable(Last).__gc = finalize
      heap.enable()]]
    )

    holds(
      "lies over the host's allocator if the host asks, and no late call reaches that",
      [[
      local library = package.cpath:gsub("%?", "fastclass")
      local program = [=[
        assert(require("fastclass.heap").enable())
        Kept = {} for position = 1, 20000 do Kept[position] = { position } end
        for position = 1, 20 do Kept[position] = ("x"):rep(2000 + position) end
        assert(require("fastclass.heap").stats().in_use > 1e6)]=]
      local calls, bytes_left = host.run_over_own_allocator(library, program)
      print(calls >= 20 and calls < 500 and bytes_left == 0)]]
    )

    holds(
      "refuses an allocator that has data of its own",
      [[
      local failures, lost = host.run_states([=[
        local enabled, reason = require("fastclass.heap").enable()
        assert(enabled == nil and reason:find("allocator of its own") and require("fastclass.heap").stats().reserved == 0)]=], 1, 1)
      print(failures == 0 and lost == 0)]]
    )
  end)
end

describe("the heap", function()
  local any_host = next(hosts)

  require("lua_tests.support.helpers").it_if(HAS_LUAJIT, "LUAS has no luajit", it, pending)(
    "refuses a LuaJIT without GC64",
    function()
      assert.matches("^nil\t.*without GC64", run_on("luajit-narrow", "print(heap.enable())"))
    end
  )

  it("refuses in the single file", function()
    local program = 'require "fastclass" print(require("fastclass.heap").enable())'
    assert.matches("^nil\t.*single file", process.lua(program, { LUA_PATH = "build/?.lua" }))
  end)

  it("says what is wrong with its options", function()
    assert.matches("table of options", run_on(any_host, "heap.enable(true)"))
    assert.matches("only option is huge_pages", run_on(any_host, "heap.enable({ hugepages = false })"))
  end)

  it("asks for huge pages once much is alive, and otherwise for ordinary ones", function()
    local program = [[
      heap.enable(%s)
      Kept = {} for position = 1, %d do Kept[position] = ("%%05d"):format(position):rep(200) end
      local flags = io.open("/proc/self/smaps"):read("*a")
      print(flags:find("VmFlags:[^\n]* hg") ~= nil, flags:find("VmFlags:[^\n]* nh") ~= nil)]]
    local has_them = tostring(io.open("/sys/kernel/mm/transparent_hugepage/enabled") ~= nil)
    assert.equal(has_them .. "\t" .. has_them .. "\n", run_on(any_host, program:format("", 40000)))
    assert.equal("false\t" .. has_them .. "\n", run_on(any_host, program:format("", 9000)))
    assert.equal(
      "false\t" .. has_them .. "\n",
      run_on(any_host, program:format("{ huge_pages = false }", 40000))
    )
  end)

  it("takes little more than a small state holds, however varied its sizes", function()
    local program = [[
      heap.enable()
      local before, last = kilobytes("RssAnon"), {}
      for i = 1, 300 do last[i % 20 + 1] = { id = i, body = ("x"):rep(i * 37 % 1300) } end
      print(kilobytes("RssAnon") - before < 400)]]
    assert.equal("true\n", run_on(any_host, program))
  end)
end)
