#!/usr/bin/env bash
# Builds the native twin of examples/arena, and runs that example on Lua 5.1.
source scripts/common.sh

provide_lua 5.1
build_library lua51
mkdir -p build/arena
cc -shared -fPIC -I"$(source_of 5.1)" examples/arena/timer.c -o build/arena/timer.so
LUA_CPATH='build/lua51/?.so;build/arena/?.so' lua5.1 examples/arena/main.lua
