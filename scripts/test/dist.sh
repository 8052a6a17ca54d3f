#!/usr/bin/env bash
# Runs the README's example once with each file of build/dist, outside the checkout.
source scripts/common.sh
source scripts/build/platforms.sh
scripts/setup.sh check-rocks

dist=$PWD/build/dist work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$dist" && sha256sum --quiet --check SHA256SUMS)
unset LUA_PATH LUA_CPATH

# try FILE ENGINE COMMAND...: in a new folder that has the file's contents.
try() {
  local file=$1 engine=$2 folder=$(mktemp -d -p "$work")
  shift 2
  case $file in
    *mod.zip) unzip -q "$file" -d "$folder" && folder=$(echo "$folder"/*) && [ -e "$folder/leaks/commands.lua" ] ;;
    *.zip) unzip -qj "$file" -d "$folder" ;;
    *.rock) luarocks --lua-version 5.1 --tree "$folder/tree" install "$file" >/dev/null && cp "$folder"/tree/lib/lua/*/*.so "$folder" ;;
    *) cp "$file" "$folder" ;;
  esac
  { readme_example && echo "if Class.engine ~= '$engine' then print(Class.engine) end"; } >"$folder/readme.lua"
  (cd "$folder" && LUA_PATH='./?.lua' LUA_CPATH='./?.so' check_readme_example "$@" readme.lua)
  echo "$(basename "$file") runs, with the $engine engine"
}

for file in "$dist"/fastclass.lua "$dist"/*mod.zip; do try "$file" lua lua5.1; done
try "$dist"/*.rock direct lua5.1

use_platform windows
for lua in $(LUAS="$STOCK_LUAS luajit" prepare_luas); do
  feature=$(feature_of "$lua") engines=$(engines_of "$lua")
  try "$dist"/*-"$feature"-linux-*.zip "${engines%% *}" "$(interpreter_of "$lua")"
  # The build for LuaJIT imports lua51.dll, and also runs on Lua 5.1.
  windows_host "$work/$feature" "${lua/luajit/5.1}"
  try "$dist"/*-"$feature"-windows-*.zip direct "${run[@]}" "$work/$feature/host.exe"
done

for archive in "$dist"/*-linux-*.zip; do
  unzip -qoj "$archive" fastclass.so -d "$work"
  newest=$({ objdump -T "$work/fastclass.so" && echo GLIBC_2.17; } | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
  [ "$newest" = GLIBC_2.17 ] || { echo "$archive needs $newest" && exit 1; }
done
echo "The Linux libraries need glibc 2.17. All is in build/dist."
