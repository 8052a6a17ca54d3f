#!/usr/bin/env bash
# Runs the specs and random programs on other platforms: i686 and aarch64 under qemu, and Windows
# under Wine. PLATFORMS and CROSS_LUAS narrow it down.
source scripts/common.sh
source scripts/build/platforms.sh
export LUA_PATH='./?.lua'

for platform in ${PLATFORMS:-i686 aarch64 windows}; do
  use_platform "$platform"
  for version in ${CROSS_LUAS:-$STOCK_LUAS}; do
    feature=$(feature_of "$version") folder=build/cross/$platform/$feature source=$(source_of "$version")
    mkdir -p "$folder"
    cross_build "$feature"
    if [ "$platform" = windows ]; then
      host=$folder/host.exe
      cp "target/cross/$target/release/fastclass.dll" "$folder"
      windows_host "$folder" "$version"
      export LUA_CPATH="$folder/?.dll"
    else
      host=$folder/host
      cp "target/cross/$target/release/libfastclass.so" "$folder/fastclass.so"
      CC=$compiler build_host "$host" "$source" -O1
      export LUA_CPATH="$folder/?.so"
    fi

    # On 32-bit x86, Lua 5.2 packs values into NaNs, which the self-check must notice.
    export EXPECTED_ENGINE=direct
    [ "$platform $version" != "i686 5.2" ] || EXPECTED_ENGINE=lua
    echo "== $platform, Lua $version, $EXPECTED_ENGINE engine"
    "${run[@]}" "$host" lua_tests/support/runner.lua lua_tests/{contract,library}/*_spec.lua
    "${run[@]}" "$host" lua_tests/fuzz/run.lua 50000
    HEAP=1 "${run[@]}" "$host" lua_tests/support/runner.lua --exclude-tags=slow lua_tests/{contract,library}/*_spec.lua
    HEAP=1 "${run[@]}" "$host" lua_tests/fuzz/run.lua 20000
  done
done
