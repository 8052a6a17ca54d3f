#!/usr/bin/env bash
# Runs the specs and random programs on other platforms: i686 and aarch64 under qemu, and Windows
# under Wine. PLATFORMS and CROSS_LUAS narrow it down.
source scripts/common.sh
scripts/setup.sh cross
export LUA_PATH='./?.lua' WINEDEBUG=-all WINEPREFIX=$TOOLS/wine

# The standard library is built from source, so that no rustup target is needed.
export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$TOOLS/rust-src/lib/rustlib/src/rust/library

# What rustup's Windows target would bring, and one function that Wine 8 lacks.
prepare_windows() {
  local folder=$TOOLS/cross/windows object
  mkdir -p "$folder"
  for object in rsbegin rsend; do
    rustc --target "$target" --emit=obj --allow=warnings -o "$folder/$object.o" \
      "$__CARGO_TESTS_ONLY_SRC_ROOT/rtstartup/$object.rs"
  done
  $compiler -shared lua_tests/hosts/process_prng.c -o "$folder/bcryptprimitives.dll"
  export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-L $folder" WINEPATH=$folder
}

for platform in ${PLATFORMS:-i686 aarch64 windows}; do
  case $platform in
    i686) target=i686-unknown-linux-gnu compiler=i686-linux-gnu-gcc run=(qemu-i386 -L /usr/i686-linux-gnu) ;;
    aarch64) target=aarch64-unknown-linux-gnu compiler=aarch64-linux-gnu-gcc run=(qemu-aarch64 -L /usr/aarch64-linux-gnu) ;;
    windows) target=x86_64-pc-windows-gnu compiler=x86_64-w64-mingw32-gcc run=(wine) && prepare_windows ;;
  esac

  for version in ${CROSS_LUAS:-$STOCK_LUAS}; do
    feature=$(feature_of "$version") folder=build/cross/$platform/$feature source=$(source_of "$version")
    mkdir -p "$folder"
    cargo build --quiet --locked --release -Zbuild-std=std --target "$target" --target-dir target/cross \
      --config "target.$target.linker='$compiler'" --no-default-features --features "$feature"
    if [ "$platform" = windows ]; then
      host=$folder/host.exe
      cp "target/cross/$target/release/fastclass.dll" "$folder"
      $compiler -O1 -w -shared -DLUA_BUILD_AS_DLL "$source"/*.c -o "$folder/$feature.dll"
      $compiler -I"$source" lua_tests/hosts/host.c "$folder/$feature.dll" -o "$host"
      export LUA_CPATH="$folder/?.dll"
    else
      host=$folder/host
      cp "target/cross/$target/release/libfastclass.so" "$folder/fastclass.so"
      CC=$compiler build_host "$host" "$source" -O1
      export LUA_CPATH="$folder/?.so"
    fi

    # On 32-bit x86, Lua 5.2 packs values into NaNs, which the self-check must notice.
    export EXPECTED_ENGINE=direct
    [ "$platform $version" != "i686 5.2" ] || EXPECTED_ENGINE=api
    echo "== $platform, Lua $version, $EXPECTED_ENGINE engine"
    "${run[@]}" "$host" lua_tests/support/runner.lua lua_tests/{contract,library}/*_spec.lua
    "${run[@]}" "$host" lua_tests/fuzz/run.lua 50000
    HEAP=1 "${run[@]}" "$host" lua_tests/support/runner.lua --exclude-tags=slow lua_tests/{contract,library}/*_spec.lua
    HEAP=1 "${run[@]}" "$host" lua_tests/fuzz/run.lua 20000
  done
done
