#!/usr/bin/env bash
# Installs the last commit in each way that LuaRocks offers, removes the checkout, and runs the demo
# with each installed copy. Lua 5.5 needs LuaRocks 3.13, which comes from conda-forge.
source scripts/common.sh
scripts/setup.sh check-rocks

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rockspec=fastclass-0.1.0-1.rockspec
git clone --quiet . "$work/checkout"
headers55=$(source_of 5.5)
cd "$work/checkout"

# rocks LUA TREE ARGUMENT...
rocks() {
  local lua=$1 tree=$work/trees/$1-$2
  shift 2
  case $lua in
    luajit) luarocks --lua-version 5.1 --tree "$tree" "$@" LUA="$(command -v luajit)" ;;
    5.5) luarocks-3.13 --lua-version 5.5 --lua-dir "$TOOLS" --tree "$tree" "$@" LUA_INCDIR="$headers55" ;;
    *) luarocks --lua-version "$lua" --tree "$tree" "$@" ;;
  esac >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
}

for lua in $STOCK_LUAS luajit; do
  rocks $lua make make rockspec/$rockspec
done
luarocks --lua-version 5.4 --tree "$work/trees/5.4-make" pack fastclass
rocks 5.4 binary-rock install fastclass-*.rock
scripts/build/rock.sh
rocks 5.1 source-rock install build/fastclass-*.src.rock
rocks 5.3 git-url build build/$rockspec
luarocks --lua-version 5.4 test rockspec/$rockspec

mkdir "$work/no-cargo"
PATH=$work/no-cargo "$(command -v lua5.1)" scripts/build/rock_build.lua >"$work/log" 2>&1 && exit 1
[ "$(wc -l <"$work/log")" = 1 ]
grep 'cargo was not found' "$work/log"

cd "$work"
rm -rf checkout
for tree in trees/*; do
  name=${tree#trees/}
  echo "== $name"
  ls "$tree"/lib/luarocks/*/fastclass/*/types/fastclass.lua >/dev/null
  LUA_CPATH="$(echo "$tree"/lib/lua/*)/?.so" "$(interpreter_of "${name%%-*}")" "$tree"/lib/luarocks/*/fastclass/*/examples/demo.lua
done
