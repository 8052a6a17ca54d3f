-- Builds build/rock/fastclass.so (or .dll) for the Lua that runs this script.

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

local is_windows = package.config:sub(1, 1) == "\\"
local feature = rawget(_G, "jit") and "luajit" or "lua" .. _VERSION:gsub("%D", "")

if not succeeds("cargo --version >" .. (is_windows and "NUL" or "/dev/null") .. " 2>&1") then
  stop("cargo was not found; install Rust 1.88 or later, then try again")
end
if
  not succeeds(
    "cargo build --locked --release --target-dir build/rock --no-default-features --features " .. feature
  )
then
  stop("the build failed")
end

for built, installed in pairs({
  ["libfastclass.so"] = "fastclass.so",
  ["libfastclass.dylib"] = "fastclass.so",
  ["fastclass.dll"] = "fastclass.dll",
}) do
  local library = io.open("build/rock/release/" .. built, "rb")
  if library then
    local copy = assert(io.open("build/rock/" .. installed, "wb"))
    assert(copy:write(library:read("*a")))
    assert(copy:close())
    return
  end
end
stop("cargo left no library in build/rock/release")
