#!/usr/bin/env bash
# The specs and random programs under AddressSanitizer and LUA_USE_APICHECK: as they are, with a full
# collection at every allocation, and with memory running out. `stress.sh short` is the form for CI.
source scripts/common.sh

specs=(lua_tests/{contract,library}/*_spec.lua)
if [ "${1:-}" = short ]; then
  versions=${STRESS_LUAS:-5.4} operations=10000 collected_operations=200
  # Collecting at every allocation is slow, so here it is only for the specs of mostly native code.
  collected_specs=(lua_tests/contract/*_spec.lua lua_tests/library/{cocos,hazards,presizing,template,tracking}_spec.lua)
else
  versions=${STRESS_LUAS:-$STOCK_LUAS} operations=200000 collected_operations=10000 collected_specs=("${specs[@]}")
fi
target=$(rustc -vV | sed -n 's/^host: //p')
runner=(lua_tests/support/runner.lua)
export LUA_PATH='./?.lua' FASTCLASS_ENGINE=direct CARGO_PROFILE_RELEASE_LTO=false

# Lua 5.2.4 itself uses freed memory if it collects while making an upvalue, so a copy of it does not.
collectable_source() {
  local copy=$TOOLS/stress/source-$1
  rm -rf "$copy"
  cp -r "$(source_of "$1")" "$copy"
  [ "$1" != 5.2 ] ||
    sed -i 's/^ *uv = &luaC_newobj.*pp.*/{ lu_byte was = g->gcrunning; g->gcrunning = 0; & g->gcrunning = was; }/' "$copy/lfunc.c"
  # Later ones use a stale pointer to the stack if they collect twice at one point.
  sed -i 's/luaC_step(L); pos;};/luaC_step(L); pos;} else/' "$copy/lgc.h"
  echo "$copy"
}

stress() {
  local version=$1 feature checked=$TOOLS/stress/checked-$1 collecting=$TOOLS/stress/collecting-$1 eager=() spec
  feature=$(feature_of "$version")
  export LUA_CPATH="build/stress/$feature/?.so"
  build_host "$checked" "$(source_of "$version")" "${SANITIZED[@]}"
  if [ "$version" = 5.1 ]; then
    # 5.1 has no such build, but with these settings each chance to collect is a whole cycle.
    collecting=$checked eager=(-e 'collectgarbage("setpause", 0) collectgarbage("setstepmul", 0)')
  else
    build_host "$collecting" "$(collectable_source "$version")" "${SANITIZED[@]}" -DHARDMEMTESTS -DHARDSTACKTESTS
  fi

  echo "== Lua $version, sanitized"
  "$checked" "${runner[@]}" "${specs[@]}"
  "$checked" lua_tests/fuzz/run.lua "$operations"
  "$checked" lua_tests/fuzz/out_of_memory.lua
  echo "== Lua $version, sanitized, on the heap"
  HEAP=1 "$checked" "${runner[@]}" --exclude-tags=slow "${specs[@]}"
  HEAP=1 "$checked" lua_tests/fuzz/run.lua $((operations / 2))
  echo "== Lua $version, collecting at every allocation"
  # A process for each file keeps the heap small, and with it each collection.
  for spec in "${collected_specs[@]}"; do
    grep -q '^describe(.*#slow' "$spec" || "$collecting" "${eager[@]}" "${runner[@]}" --exclude-tags=slow "$spec"
  done
  "$collecting" "${eager[@]}" lua_tests/fuzz/run.lua "$collected_operations"
}

for version in $versions; do
  feature=$(feature_of "$version")
  RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zsanitizer=address -Cdebug-assertions=on" cargo build --quiet --locked --release \
    --target "$target" --target-dir target/stress --no-default-features --features "$feature"
  mkdir -p "build/stress/$feature"
  cp "target/stress/$target/release/libfastclass.so" "build/stress/$feature/fastclass.so"
done
in_parallel stress $versions

echo "== Lua 5.4, the heap's threads under ThreadSanitizer"
# The standard library is not instrumented, which the compiler would otherwise refuse.
RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zsanitizer=thread -Cunsafe-allow-abi-mismatch=sanitizer" cargo build --quiet --locked --release \
  --target "$target" --target-dir target/threads --no-default-features --features lua54
mkdir -p build/stress/threads
cp "target/threads/$target/release/libfastclass.so" build/stress/threads/fastclass.so
build_host "$TOOLS/stress/threads-5.4" "$(source_of 5.4)" -O1 -g -fsanitize=thread lua_tests/hosts/old_tsan.c
# Older sanitizers cannot cope with the address randomization of newer kernels.
LUA_CPATH='build/stress/threads/?.so' setarch -R "$TOOLS/stress/threads-5.4" lua_tests/heap/threads.lua
