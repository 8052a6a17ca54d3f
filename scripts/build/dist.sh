#!/usr/bin/env bash
# Fills build/dist with what a release offers. The source rock is that of the last commit.
source scripts/common.sh
source scripts/build/platforms.sh
scripts/setup.sh dist

dist=$PWD/build/dist
rm -rf "$dist" && mkdir -p "$dist"

scripts/build/mod.sh
cp build/fastclass.lua "$dist"
(cd build/mods && zip -qr "$dist/fastclass-$VERSION-mod.zip" fastclass && zip -qr "$dist/fastclass-$VERSION-client-mod.zip" fastclass-client)
scripts/build/rock.sh
cp "build/fastclass-$VERSION-1.src.rock" "$dist"

# pack PLATFORM FEATURE LIBRARY NAME
pack() {
  local folder=$(mktemp -d)
  cp "$3" "$folder/$4"
  zip -qj "$dist/fastclass-$VERSION-$2-$1-x86_64.zip" "$folder/$4" build/fastclass.lua LICENSE
  rm -r "$folder"
}

# Linked against glibc 2.17, the oldest that Rust runs on.
sysroot=$(echo "$TOOLS"/sysroot/x86_64-*/sysroot)
use_platform windows
for lua in $STOCK_LUAS luajit; do
  feature=$(feature_of "$lua")
  library=$(RUSTFLAGS="-Clink-arg=--sysroot=$sysroot -Clink-arg=-B$sysroot/usr/lib64 -L$sysroot/usr/lib64 -L$sysroot/lib64" \
    CARGO_PROFILE_RELEASE_PANIC=unwind CARGO_PROFILE_RELEASE_STRIP=true \
    built_by cdylib '\.so' build --target x86_64-unknown-linux-gnu --target-dir target/dist --features "$feature")
  pack linux "$feature" "$library" fastclass.so
  CARGO_PROFILE_RELEASE_PANIC=unwind cross_build "$feature"
  pack windows "$feature" "target/cross/$target/release/fastclass.dll" fastclass.dll
done
(cd "$dist" && sha256sum -- * >../SHA256SUMS && mv ../SHA256SUMS .)
