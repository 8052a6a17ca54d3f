#!/usr/bin/env bash
# Installs the last commit in each way that LuaRocks offers, removes the checkout, and runs the demo
# and the README's example with each installed copy. Lua 5.5 needs LuaRocks 3.13, which comes from conda-forge.
source scripts/common.sh
scripts/setup.sh check-rocks

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rockspec=fastclass-$VERSION-1.rockspec
git clone --quiet . "$work/checkout"
# The checkout lies inside a game's own cargo workspace.
echo '[workspace]' >"$work/Cargo.toml"
provide_lua 5.5
mkdir -p "$work/lua5.5/bin"
cp "$(command -v lua5.5)" "$work/lua5.5/bin"
headers55=$(source_of 5.5)
readme_example >"$work/readme.lua"
cd "$work/checkout"

# rocks LUA TREE ARGUMENT...
rocks() {
  local lua=$1 tree=$work/trees/$1-$2
  shift 2
  case $lua in
    luajit) luarocks --lua-version 5.1 --tree "$tree" "$@" LUA="$(command -v luajit)" ;;
    5.5) luarocks-3.13 --lua-version 5.5 --lua-dir "$work/lua5.5" --tree "$tree" "$@" LUA_INCDIR="$headers55" ;;
    *) luarocks --lua-version "$lua" --tree "$tree" "$@" ;;
  esac >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
}

# On Windows, LuaRocks before 3.10 skips the rock's commands. This copy of the rockspec does the same here.
sed -e 's/windows = {/unix = {/' -e 's/_command = .*/_command = "true",/' rockspec/$rockspec >"$work/$rockspec"
luarocks --lua-version 5.4 --tree "$work/failed" make "$work/$rockspec" >"$work/log" 2>&1 && exit 1
grep 'needs-LuaRocks-3.10-or-later' "$work/log"

for lua in $STOCK_LUAS luajit; do
  rocks $lua make make rockspec/$rockspec
done
rocks 5.2 readme make
make --silent static
luarocks --lua-version 5.4 --tree "$work/trees/5.4-make" pack fastclass
rocks 5.4 binary-rock install fastclass-*.rock
scripts/build/rock.sh
rocks 5.1 source-rock install build/fastclass-*.src.rock
rocks 5.3 git-url build build/$rockspec
luarocks --lua-version 5.4 test

# The user's own settings. The first also leaves the library of another Lua where cargo usually puts it.
CARGO_BUILD_TARGET=$(rustc -vV | sed -n 's/^host: //p') rocks 5.1 build-target make rockspec/$rockspec
CARGO_PROFILE_RELEASE_PANIC=abort rocks luajit abort make rockspec/$rockspec
LUA_CPATH="$work/trees/luajit-abort/lib/lua/5.1/?.so" luajit -e 'assert(not pcall(require("fastclass.heap").enable, 1))'
CARGO_TARGET_DIR=$work/elsewhere RUSTFLAGS=-Cdebuginfo=1 rocks 5.3 flags make rockspec/$rockspec
RUSTFLAGS=--no-such-flag luarocks --lua-version 5.3 --tree "$work/failed" make rockspec/$rockspec >"$work/log" 2>&1 && exit 1
grep 'the build failed' "$work/log"

# Outside the rock, "abort" is refused for LuaJIT and works on stock Lua.
export CARGO_PROFILE_RELEASE_PANIC=abort
(build_library luajit) >"$work/log" 2>&1 && exit 1
grep -m 1 'would abort LuaJIT' "$work/log"
build_library lua51
LUA_CPATH='build/lua51/?.so' luajit -e 'print(pcall(require, "fastclass"))' | grep 'would abort LuaJIT'
LUA=lua5.1 LUA_PATH='./?.lua;;' LUA_CPATH='build/lua51/?.so;;' run_specs 'panic = "abort"' lua_tests/contract
unset CARGO_PROFILE_RELEASE_PANIC

PATH=/usr/bin:/bin rocks 5.4 no-cargo make rockspec/$rockspec
grep 'installs the lua engine' "$work/log"
LUA_PATH="$work/trees/5.4-no-cargo/share/lua/5.4/?.lua" lua5.4 -e 'require "fastclass.cocos.quick"'
# Lua finds that copy first, and it hands over to the native one of another tree.
LUA_PATH="$work/trees/5.4-no-cargo/share/lua/5.4/?.lua" LUA_CPATH="$work/trees/5.4-make/lib/lua/5.4/?.so" \
  lua5.4 -e 'assert(require("fastclass").engine == "direct")'

cd "$work"
rm -rf checkout
for tree in trees/*; do
  name=${tree#trees/}
  echo "== $name"
  ls "$tree"/lib/luarocks/*/fastclass/*/types/fastclass.lua >/dev/null
  export LUA_CPATH="$(echo "$tree"/lib/lua/*)/?.so" LUA_PATH="$(echo "$tree"/share/lua/*)/?.lua"
  "$(interpreter_of "${name%%-*}")" "$tree"/lib/luarocks/*/fastclass/*/examples/demo.lua
  check_readme_example "$(interpreter_of "${name%%-*}")" readme.lua
done
