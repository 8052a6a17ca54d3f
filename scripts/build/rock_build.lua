-- The rock's two steps. `build` leaves in build/rock the native library for the Lua that runs this script,
-- or without cargo the single file. On Windows it is told what LuaRocks knows of that Lua's library.
--
--   lua scripts/build/rock_build.lua [build [LUA_LIBDIR LUALIB]]
--   lua scripts/build/rock_build.lua install LIBDIR LUADIR
local IS_WINDOWS = package.config:sub(1, 1) == "\\"
local OUTPUT = "build/rock/fastclass" .. (IS_WINDOWS and ".dll" or ".so")
local SINGLE_FILE = "build/rock/fastclass.lua"
---On Windows, older versions of LuaRocks skip this script and report success. The rockspec installs this file there, so
---that they fail with its name.
local PROOF_OF_BUILD = "build/rock/needs-LuaRocks-3.10-or-later"

---@param command string
---@return boolean
local function succeeds(command)
  local status = os.execute(command)
  return status == true or status == 0
end

---@param message string
local function stop(message)
  io.stderr:write("fastclass: ", message, "\n")
  os.exit(1)
end

---@param path string
---@return string
local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

---@param path string
---@param text string
local function write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
end

local RUST_VERSION = read("Cargo.toml"):match('rust%-version = "(.-)"')

---@param variables table<string, string?>
---@return string prefix that sets them for one command
local function with(variables)
  local prefix = ""
  for name, value in pairs(variables) do
    prefix = prefix .. (IS_WINDOWS and ('set "%s=%s" && '):format(name, value) or ("%s='%s' "):format(name, (value:gsub("'", "'\\''"))))
  end
  return prefix
end

---@param path string
local function make_folder(path)
  local windows_form = ('if not exist "@" mkdir "@"'):gsub("@", { ["@"] = path:gsub("/", "\\") })
  assert(succeeds(IS_WINDOWS and windows_form or with({ FOLDER = path }) .. [[sh -c 'mkdir -p "$FOLDER"']]))
end

---Where the interpreter's processor is not the one that cargo builds for.
---@param host string
---@return string? target
local function windows_target(host)
  local program = read(arg[-1])
  local header = program:byte(61) + program:byte(62) * 256
  local machine = program:byte(header + 5) + program:byte(header + 6) * 256
  local processor = ({ [0x14c] = "i686", [0x8664] = "x86_64", [0xaa64] = "aarch64" })[machine]
  return processor and not host:find("^" .. processor) and host:gsub("^[^-]*", processor) or nil
end

local function build_library()
  local feature = rawget(_G, "jit") and "luajit" or "lua" .. _VERSION:gsub("%D", "")
  local command = "cargo rustc --lib --locked --release --target-dir build/rock --message-format json-render-diagnostics"
    .. (" --no-default-features --features " .. feature)
  -- With "abort", any Lua error would abort LuaJIT.
  local variables = { CARGO_PROFILE_RELEASE_PANIC = "unwind" }
  if IS_WINDOWS then
    assert(succeeds("cargo -vV >build/rock/version.txt"))
    local target = windows_target(read("build/rock/version.txt"):match("host: (%S+)"))
    command = command .. (target and " --target " .. target or "")
    -- mlua imports from a DLL of the usual name by itself. Given a name, it needs that DLL's import library.
    local name = (arg[3] or ""):gsub("%.[^.]*$", ""):gsub("^lib", ""):gsub("%.dll$", "")
    local usual_name = "lua" .. _VERSION:gsub("%D", "")
    if name ~= "" and name:lower() ~= usual_name and not os.getenv("LUA_LIB_NAME") then
      variables.LUA_LIB, variables.LUA_LIB_NAME = arg[2], name
    end
  elseif succeeds("ldd --version 2>&1 | grep -q musl") then
    -- There Rust links statically unless told not to, and then makes no shared library.
    local flags = os.getenv("RUSTFLAGS")
    variables.RUSTFLAGS = flags and flags .. " -Ctarget-feature=-crt-static"
    command = command .. (flags and "" or [[ --config 'target."cfg(unix)".rustflags=["-Ctarget-feature=-crt-static"]']])
  end
  if not succeeds(with(variables) .. command .. " >build/rock/messages.json") then
    stop("the build failed")
  end

  -- The user's settings may have moved the library, and an older one may lie where it used to be.
  local artifacts = read("build/rock/messages.json"):match('"crate_types":%["cdylib"%],"name":"fastclass"[^\n]*"filenames":(%b[])')
  for path in (artifacts or ""):gmatch('"([^"]*)"') do
    if path:find("%.so$") or path:find("%.dylib$") or path:find("%.dll$") then
      return write(OUTPUT, read((path:gsub("\\\\", "\\"))))
    end
  end
  stop("cargo made no shared library")
end

---An old cargo cannot even read Cargo.toml, and so would not say which version that asks for.
local function check_cargo()
  local found = read("build/rock/version.txt"):match("cargo 1%.(%d+)")
  if found and tonumber(found) < tonumber(RUST_VERSION:match("%.(%d+)")) then
    local form = "the native library needs Rust %s or later, and this cargo is 1.%s. "
    stop(form:format(RUST_VERSION, found) .. "Install a newer one with rustup, or take cargo off the path to get plain Lua.")
  end
end

local function build()
  make_folder("build/rock")
  write(PROOF_OF_BUILD, "")
  os.remove(OUTPUT)
  os.remove(SINGLE_FILE)
  if succeeds("cargo --version >build/rock/version.txt 2>&1") then
    check_cargo()
    return build_library()
  end
  rawset(_G, "arg", { [0] = "scripts/bundle.lua", SINGLE_FILE })
  dofile(arg[0])
  print("fastclass: cargo was not found, so this installs the lua engine, which is slower.")
  print("fastclass: for the native one, install Rust " .. RUST_VERSION .. " or later and then this rock again.")
end

---@param libraries string
---@param modules string
local function install(libraries, modules)
  if not io.open(SINGLE_FILE) then
    make_folder(libraries)
    return write(libraries .. OUTPUT:match("/[^/]*$"), read(OUTPUT))
  end
  make_folder(modules)
  write(modules .. "/fastclass.lua", (read(SINGLE_FILE):gsub("\nlocal IS_FROM_ROCK = false", "\nlocal IS_FROM_ROCK = true")))
  -- With a file of its own, a submodule can be the first to be required, as with the library.
  for name in read("src/loader.lua"):match("SUBMODULES = (%b{})"):gmatch('"(.-)"') do
    local path = modules .. "/fastclass/" .. name:gsub("%.", "/") .. ".lua"
    make_folder(path:match("^(.*)/"))
    write(path, ('require("fastclass")\nreturn package.preload["fastclass.%s"]()\n'):format(name))
  end
end

if arg[1] == "install" then
  install(arg[2], arg[3])
else
  build()
end
