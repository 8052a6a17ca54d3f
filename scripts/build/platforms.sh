# Sourced by the scripts that build for other platforms.
scripts/setup.sh cross
export WINEDEBUG=-all WINEPREFIX=$TOOLS/wine
RUST_SOURCE=$TOOLS/rust-src/lib/rustlib/src/rust/library

# What rustup's Windows target would bring, and one function that Wine 8 lacks.
prepare_windows() {
  local folder=$TOOLS/cross/windows object
  mkdir -p "$folder"
  for object in rsbegin rsend; do
    RUSTC_BOOTSTRAP=1 rustc --target "$target" --emit=obj --allow=warnings -o "$folder/$object.o" \
      "$RUST_SOURCE/rtstartup/$object.rs"
  done
  $compiler -shared lua_tests/hosts/process_prng.c -o "$folder/bcryptprimitives.dll"
  export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-L $folder" WINEPATH=$folder
}

# use_platform NAME: sets `target`, `compiler`, and `run`, which is the command that runs its programs.
use_platform() {
  case $1 in
    i686) target=i686-unknown-linux-gnu compiler=i686-linux-gnu-gcc run=(qemu-i386 -L /usr/i686-linux-gnu) ;;
    aarch64) target=aarch64-unknown-linux-gnu compiler=aarch64-linux-gnu-gcc run=(qemu-aarch64 -L /usr/aarch64-linux-gnu) ;;
    windows) target=x86_64-pc-windows-gnu compiler=x86_64-w64-mingw32-gcc run=(wine) && prepare_windows ;;
  esac
}

# cross_build FEATURE: leaves the library in target/cross/$target/release. The standard library is built from
# source, so that no rustup target is needed.
cross_build() {
  RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$RUST_SOURCE cargo build --quiet --locked --release -Zbuild-std=std \
    --target "$target" --target-dir target/cross --config "target.$target.linker='$compiler'" \
    --no-default-features --features "$1"
}

# windows_host FOLDER VERSION: host.exe, and that Lua's DLL beside it.
windows_host() {
  local library=$1/$(feature_of "$2").dll source=$(source_of "$2")
  mkdir -p "$1"
  $compiler -O1 -w -shared -DLUA_BUILD_AS_DLL "$source"/*.c -o "$library"
  $compiler -I"$source" lua_tests/hosts/host.c "$library" -o "$1/host.exe"
}
