#!/usr/bin/env bash
# Links the static library into examples/static, outside the checkout: with CMake, and with the compiler alone.
source scripts/common.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r examples/static "$work"
{
  readme_example
  echo 'assert(Class.engine == "direct")'
  sed -n 's/.* c\("fastclass\..*"\) =>.*/assert(type(require(\1)) == "table")/p' src/lib.rs
  echo 'assert(require("fastclass.heap").enable())'
} >"$work/script.lua"

check() {
  check_readme_example "$1" "$work/script.lua"
  "$1" "$work/script.lua" >/dev/null
  [ -z "$(nm -D "$1" | grep -i -e ' lua' -e fastclass)" ]
}

make --silent static LUA=5.1
source=$(source_of 5.1)
cc -w -I"$source" -Ibuild/static/lua51 "$work/static/main.c" "$source"/*.c build/static/lua51/libfastclass.a \
  -lm -ldl -pthread -o "$work/engine"
check "$work/engine"

if scripts/setup.sh static; then
  make --silent static LUA=5.4
  cmake -S "$work/static" -B "$work/build" -DLUA_SOURCE="$(source_of 5.4)" -DFASTCLASS="$PWD/build/static/lua54"
  cmake --build "$work/build"
  check "$work/build/engine"
else
  skip "the CMake project" "cmake is not installed"
fi
