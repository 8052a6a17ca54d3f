#!/usr/bin/env bash
# Makes build/fastclass.lua, and the mod's folder around it.
source scripts/common.sh

provide_lua 5.1
mkdir -p build/mods/fastclass
lua5.1 scripts/bundle.lua >build/fastclass.lua
cp build/fastclass.lua mod/*.lua LICENSE build/mods/fastclass/
