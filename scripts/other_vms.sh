#!/usr/bin/env bash
# Runs the specs that load each build into VMs that it was not made for.
source scripts/common.sh

for feature in lua51 lua52 lua53 lua54 lua55; do
  build_library $feature
done
LUA_PATH='./?.lua;;' lua5.1 "$(command -v busted)" --output=plainTerminal lua_tests/vms
