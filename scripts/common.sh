# Sourced by the other scripts, which run from the top of the project.
set -euo pipefail

TOOLS=$PWD/.tools
# Interpreters that were built here serve only where the system has none.
export PATH=$TOOLS/bin:$PATH:$TOOLS/luas
SANITIZED=(-O1 -g -fsanitize=address -DLUA_USE_APICHECK)
VERSION=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
STOCK_LUAS=$(ls src/vm/layout | sed -n 's/^lua\(.\)\(.\)\.rs$/\1.\2/p' | xargs)
LUAS=${LUAS:-$STOCK_LUAS luajit openresty}

# is_chosen LUA: whether it is one of LUAS.
is_chosen() { [[ " $LUAS " == *" $1 "* ]]; }

# chosen_among LUA...: prints those that are among LUAS.
chosen_among() { for lua in "$@"; do ! is_chosen "$lua" || echo "$lua"; done | xargs; }

# One of LUAS, given either that or its interpreter.
name_of() { case $1 in lua5.*) echo "${1#lua}" ;; luajit-openresty) echo openresty ;; *) echo "$1" ;; esac; }

# The interpreter, the cargo feature and the engines of one of LUAS.
interpreter_of() { case $1 in 5.*) echo "lua$1" ;; openresty) echo luajit-openresty ;; *) echo "$1" ;; esac; }
feature_of() { case $1 in 5.*) echo "lua${1:0:1}${1:2:1}" ;; *) echo luajit ;; esac; }
engines_of() { case $1 in 5.*) echo direct lua ;; *) echo lua ;; esac; }

# built_by CRATE_TYPE ENDING CARGO_COMMAND [ARGUMENT]...: builds, and prints where the user's settings put the file.
built_by() {
  local kind=$1 ending=$2 command=$3
  shift 3
  cargo "$command" --quiet --locked --release --no-default-features --message-format json-render-diagnostics "$@" |
    grep "\"crate_types\":\[\"$kind\"\],\"name\":\"fastclass\"" | grep -oE "\"[^\"]*$ending\"" | tr -d '"'
}

# build_library FEATURE: leaves build/FEATURE/fastclass.so
build_library() {
  # The features share one output, so cargo would link it anew at each change of feature.
  [ -e "build/$1/fastclass.so" ] && [ -z "$(find src Cargo.* build.rs -newer "build/$1/fastclass.so")" ] && return
  local built
  built=$(built_by cdylib '\.(so|dylib)' build --features "$1") || return
  mkdir -p "build/$1"
  install -m 755 "$built" "build/$1/fastclass.so"
}

# skip WHAT WHY: says what cannot be run here, which in CI is a failure.
skip() {
  echo "skipped $1: $2" >&2
  [ -z "${CI:-}" ] || exit 1
}

# provide_lua VERSION: builds that stock Lua from source, unless there is one.
provide_lua() {
  command -v "lua$1" >/dev/null && [ ! -e "$TOOLS/luas/lua$1" ] || build_host "$TOOLS/luas/lua$1" "$(source_of "$1")" -O2
}

# Prints an interpreter, for a job that any Lua can do. Only a machine that has none builds one.
any_lua() {
  local name
  for name in lua5.1 lua5.4 lua5.3 lua5.2 lua luajit; do
    command -v $name >/dev/null && echo $name && return
  done
  provide_lua 5.1 && echo lua5.1
}

# Builds the library for each of LUAS that can be had, and prints those.
prepare_luas() {
  local lua
  for lua in $LUAS; do
    [[ $lua != 5.* ]] || provide_lua "$lua" || return
    if command -v "$(interpreter_of "$lua")" >/dev/null; then
      build_library "$(feature_of "$lua")" || return
      echo "$lua"
    else
      skip "$lua" "$(interpreter_of "$lua") is not installed"
    fi
  done
}

# run_specs TITLE [OPTION]... FOLDER...: with the interpreter LUA. It prints the failures and one line.
run_specs() {
  local title=$1 options=() log status=0
  shift
  while [[ $1 == --* ]]; do options+=("$1") && shift; done
  # Debian's busted does not run on 5.5, and other builds cannot find its modules.
  if command -v busted >/dev/null && "$LUA" -e 'require "busted.runner" require "lfs"' 2>/dev/null; then
    log=$("$LUA" "$(command -v busted)" --run=prepared --output=lua_tests/support/brief.lua "${options[@]}" "$@" 2>&1) || status=1
  else
    log=$("$LUA" lua_tests/support/runner.lua "${options[@]}" $(find "$@" -name '*_spec.lua' | sort) 2>&1) || status=1
  fi
  sed '$d' <<<"$log"
  printf '%-34s %s\n' "$title" "${log##*$'\n'}"
  return $status
}

# in_parallel FUNCTION ARGUMENT...: a call for each argument, two at a time, each printed whole.
# Those that failed come last, where a shortened log still has them.
in_parallel() {
  local work=$1 lane argument log logs lanes=() status=0
  shift
  logs=$(mktemp -d)
  for lane in 0 1; do
    (
      position=0
      for argument in "$@"; do
        ((position++ % 2 == lane)) || continue
        log=$logs/$position
        ("$work" "$argument") >"$log" 2>&1 &
        if wait $!; then
          cat "$log"
          rm "$log"
        else
          echo "failed: $work $argument" >>"$log"
        fi
      done
    ) &
    lanes+=($!)
  done
  for lane in "${lanes[@]}"; do wait "$lane" || status=1; done
  for log in "$logs"/*; do
    [ -e "$log" ] || continue
    status=1
    cat "$log"
  done
  rm -r "$logs"
  return $status
}

# source_of VERSION: the folder with that Lua's source, from the lua-src crates. 5.4.0 is the first
# release of its series, and the others are the latest.
source_of() {
  local crate='lua-src-5[5-9]'
  if [ "$1" = 5.4.0 ]; then crate=lua-src-540; fi
  find "$(crate_folder "$crate")" -maxdepth 1 -name "lua-$1*"
}

# crate_folder PATTERN: where cargo keeps that dependency.
crate_folder() {
  dirname "$(cargo metadata --quiet --locked --format-version 1 | grep -o "\"manifest_path\":\"[^\"]*/$1[^\"]*" | cut -d'"' -f4)"
}

# build_host OUTPUT SOURCE_FOLDER [FLAG]...: an interpreter around lua_tests/hosts/host.c
build_host() {
  local output=$1 source=$2
  shift 2
  [ -e "$output" ] && [ -z "$(find lua_tests/hosts -newer "$output")" ] && return
  mkdir -p "$(dirname "$output")"
  ${CC:-cc} "$@" -DLUA_USE_POSIX -DLUA_USE_DLOPEN -I"$source" "$source"/*.c lua_tests/hosts/host.c \
    -o "$output" -Wl,-E -lm -ldl -pthread
}

# Prints the first example of the README.
readme_example() { awk '/^```/ && inside { exit } inside; /^```lua/ { inside = 1 }' "$TOOLS/../README.md"; }

# check_readme_example COMMAND...: which runs that example, and must print what it says.
check_readme_example() {
  diff <(readme_example | sed -n 's/.*--> //p' | tr -s ' ') <("$@" | tr -d '\r' | tr '\t' ' ')
}
