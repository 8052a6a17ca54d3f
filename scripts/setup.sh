#!/usr/bin/env bash
# Installs what a task needs and this machine lacks: setup.sh TASK
source scripts/common.sh

# debian PACKAGE:PROOF...: PROOF is a command, or a file if it starts with a slash.
debian() {
  local missing=() entry proof sudo=()
  for entry in "$@"; do
    proof=${entry#*:}
    [[ $proof == /* && -e $proof ]] || command -v "$proof" >/dev/null || missing+=("${entry%%:*}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || sudo=(sudo -n)
  # Only root and CI install without being asked.
  if ! command -v apt-get >/dev/null || [[ $(id -u) != 0 && -z ${CI:-} ]]; then
    echo "These are missing. On Debian or Ubuntu: sudo apt-get install ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_forge PACKAGE PROGRAM [NAME]: puts the program in .tools/bin. Fails without micromamba.
conda_forge() {
  local name=${3:-$2} prefix=$TOOLS/${1%%=*}
  [ -x "$TOOLS/bin/$name" ] && return
  if ! command -v micromamba >/dev/null; then
    command -v "$name" >/dev/null && return
    echo "$name is missing. Install it, or install micromamba and it will come from conda-forge." >&2
    return 1
  fi
  echo "Installing $1"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1"
  mkdir -p "$TOOLS/bin"
  printf '#!/bin/sh\nexec "%s" "$@"\n' "$prefix/bin/$2" >"$TOOLS/bin/$name"
  chmod +x "$TOOLS/bin/$name"
}

case $1 in
  test | bench)
    # The tests build stock Luas from source where there are none, and say what they leave out.
    debian lua5.1:lua5.1 lua5.2:lua5.2 lua5.3:lua5.3 lua5.4:lua5.4 luajit:luajit lua-busted:busted \
      lua-penlight:/usr/share/lua/5.1/pl locales-all:/usr/lib/locale/de_DE.utf8 || true
    [ "$1" = test ] || debian lua-bitop:/usr/share/doc/lua-bitop || true
    [ "$1" = bench ] || debian g++:c++ libtolua++5.1-dev:tolua++5.1 liblua5.1-0-dev:/usr/include/lua5.1/lua.h || true
    conda_forge luajit-openresty luajit luajit-openresty || true
    ;;
  allocators)
    libraries=/usr/lib/$(cc -dumpmachine)
    debian "libmimalloc2.0:$libraries/libmimalloc.so.2" "libjemalloc2:$libraries/libjemalloc.so.2"
    ;;
  rock)
    debian luarocks:luarocks zip:zip
    ;;
  check-rocks)
    "$0" test
    debian luarocks:luarocks zip:zip liblua5.1-0-dev:/usr/include/lua5.1/lua.h liblua5.2-dev:/usr/include/lua5.2/lua.h \
      liblua5.3-dev:/usr/include/lua5.3/lua.h liblua5.4-dev:/usr/include/lua5.4/lua.h
    conda_forge luarocks=3.13 luarocks luarocks-3.13
    ;;
  static)
    debian cmake:cmake
    ;;
  dist)
    debian zip:zip unzip:unzip
    [ -d "$TOOLS/sysroot" ] || micromamba create --quiet --yes --prefix "$TOOLS/sysroot" \
      --override-channels --channel conda-forge sysroot_linux-64=2.17
    ;;
  hosts)
    debian love:love zip:zip neovim:nvim pkg-config:pkg-config liblua5.4-dev:/usr/include/lua5.4
    ;;
  cross)
    debian qemu-user:qemu-i386 wine:wine wine64:/usr/lib/wine/wine64 gcc-mingw-w64-x86-64:x86_64-w64-mingw32-gcc \
      gcc-i686-linux-gnu:i686-linux-gnu-gcc libc6-dev-i386-cross:/usr/i686-linux-gnu/include/stdio.h \
      gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc libc6-dev-arm64-cross:/usr/aarch64-linux-gnu/include/stdio.h
    [ -d "$TOOLS/rust-src" ] || micromamba create --quiet --yes --prefix "$TOOLS/rust-src" --no-deps \
      --override-channels --channel conda-forge "rust-src=$(rustc --version | cut -d' ' -f2)"
    ;;
  lint)
    debian lua-check:luacheck
    conda_forge stylua=2.5.2 stylua
    conda_forge lua-language-server=3.17.1 lua-language-server
    ;;
esac
