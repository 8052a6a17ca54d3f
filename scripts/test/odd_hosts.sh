#!/usr/bin/env bash
# Builds interpreters whose layout is not the usual one, as .tools/odd/VERSION-CHANGE.
source scripts/common.sh

# odd_host VERSION CHANGE FILE SED_SCRIPT
odd_host() {
  local output=$TOOLS/odd/$1-$2 source=$TOOLS/odd/$1-$2.source
  [ -e "$output" ] && [ -z "$(find "$0" lua_tests/hosts -newer "$output")" ] && return
  rm -rf "$output" "$source"
  mkdir -p "$TOOLS/odd"
  cp -r "$(source_of "$1")" "$source"
  sed -i.before -E "$4" "$source/$3"
  if cmp -s "$source/$3" "$source/$3.before"; then
    echo "the change $2 does not apply to Lua $1" >&2
    exit 1
  fi
  build_host "$output" "$source" -O0 -w
}

with_table_field() { odd_host "$1" table-field lobject.h 's/lu_byte lsizenode;/& void *added;/'; }

# Its layout is the usual one, and it counts the calls of the API.
counting() {
  build_host "$TOOLS/odd/$1-counting" "$(source_of "$1")" -O0 -w '-Dlua_unlock(L)=((void)0)' \
    '-Dlua_lock(L)=({ extern long api_calls; api_calls++; })' '-Dluai_threadyield(L)=((void)0)'
}

in_parallel with_table_field $STOCK_LUAS
in_parallel counting $STOCK_LUAS
odd_host 5.1 header-field lobject.h 's/(define CommonHeader.*) lu_byte tt;/\1 void *added; lu_byte tt;/'
odd_host 5.1 state-field lstate.h 's/^  lu_byte status;/& void *added;/'
odd_host 5.3 string-field lobject.h 's/^  unsigned int hash;/  unsigned int added;&/'
odd_host 5.4 call-field lstate.h 's/^struct CallInfo \{/& void *added;/'
odd_host 5.4 colours lgc.h 's/(define WHITE0BIT\s+)3/\15/; s/(define BLACKBIT\s+)5/\13/'
odd_host 5.1 32bits luaconf.h 's/(define LUA_NUMBER\s+)double/\1float/; /define LUA_NUMBER_DOUBLE/d; s/"%lf"/"%f"/'
odd_host 5.4 32bits luaconf.h 's/(define LUA_32BITS\s+)0/\11/'
