# Sourced by the other scripts, which run from the top of the project.
set -euo pipefail

TOOLS=$PWD/.tools
export PATH=$TOOLS/bin:$PATH
LUAS=${LUAS:-5.1 5.2 5.3 5.4 5.5 luajit openresty}

# The interpreter, the cargo feature and the engines of one of LUAS.
interpreter_of() { case $1 in 5.*) echo "lua$1" ;; openresty) echo luajit-openresty ;; *) echo "$1" ;; esac; }
feature_of() { case $1 in 5.*) echo "lua${1:0:1}${1:2:1}" ;; *) echo luajit ;; esac; }
engines_of() { case $1 in 5.*) echo direct api lua ;; *) echo lua ;; esac; }

# build_library FEATURE: leaves build/FEATURE/fastclass.so
build_library() {
  cargo build --quiet --locked --release --no-default-features --features "$1"
  mkdir -p "build/$1"
  local built=${CARGO_TARGET_DIR:-target}/release/libfastclass
  [ "$(uname)" = Darwin ] && built=$built.dylib || built=$built.so
  install -m 755 "$built" "build/$1/fastclass.so"
}

# source_of VERSION: the folder with that Lua's source, from the lua-src crates. 5.4.0 is the first
# release of its series, and the others are the latest.
source_of() {
  local crate=lua-src-55 pattern=lua-$1.*
  if [ "$1" = 5.4.0 ]; then crate=lua-src-540 pattern=lua-5.4.0; fi
  local manifest
  manifest=$(cargo metadata --quiet --locked --format-version 1 | grep -o "\"manifest_path\":\"[^\"]*/$crate[^\"]*" | cut -d'"' -f4)
  find "$(dirname "$manifest")" -maxdepth 1 -name "$pattern"
}

# build_host OUTPUT SOURCE_FOLDER [FLAG]...: an interpreter around lua_tests/hosts/host.c
build_host() {
  local output=$1 source=$2
  shift 2
  [ "$output" -nt lua_tests/hosts/host.c ] && return
  mkdir -p "$(dirname "$output")"
  cc "$@" -DLUA_USE_POSIX -DLUA_USE_DLOPEN -I"$source" "$source"/*.c lua_tests/hosts/host.c \
    -o "$output" -Wl,-E -lm -ldl
}
