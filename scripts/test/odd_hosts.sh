#!/usr/bin/env bash
# Builds interpreters whose layout is not the usual one, as .tools/odd/VERSION-CHANGE, for each of LUAS.
source scripts/common.sh
versions=$(chosen_among $STOCK_LUAS)

# odd_host VERSION CHANGE FILE SED_SCRIPT [FILE SED_SCRIPT]...
odd_host() {
  is_chosen "$1" || return 0
  local output=$TOOLS/odd/$1-$2 source=$TOOLS/odd/$1-$2.source
  [ -e "$output" ] && [ -z "$(find "$0" lua_tests/hosts -newer "$output")" ] && return
  rm -rf "$output" "$source"
  mkdir -p "$TOOLS/odd"
  cp -r "$(source_of "$1")" "$source"
  shift 2
  while [ $# -gt 0 ]; do
    sed -i.before -E "$2" "$source/$1"
    if cmp -s "$source/$1" "$source/$1.before"; then
      echo "the change to $1 does not apply to $output" >&2
      exit 1
    fi
    shift 2
  done
  build_host "$output" "$source" -O0 -w
}

with_table_field() { odd_host "$1" table-field lobject.h 's/lu_byte lsizenode;/& void *added;/'; }

# Its layout is the usual one, and it counts the calls of the API.
counting() {
  build_host "$TOOLS/odd/$1-counting" "$(source_of "$1")" -O0 -w '-Dlua_unlock(L)=((void)0)' \
    '-Dlua_lock(L)=({ extern long api_calls; api_calls++; })' '-Dluai_threadyield(L)=((void)0)'
}

in_parallel with_table_field $versions
in_parallel counting $versions
odd_host 5.1 header-field lobject.h 's/(define CommonHeader.*) lu_byte tt;/\1 void *added; lu_byte tt;/'
odd_host 5.1 state-field lstate.h 's/^  lu_byte status;/& void *added;/'
odd_host 5.3 string-field lobject.h 's/^  unsigned int hash;/  unsigned int added;&/'
odd_host 5.4 call-field lstate.h 's/^struct CallInfo \{/& void *added;/'
odd_host 5.4 colours lgc.h 's/(define WHITE0BIT\s+)3/\15/; s/(define BLACKBIT\s+)5/\13/'
# Equal short strings can be different objects there, as where states share compiled code.
odd_host 5.4 equal-strings lstring.h \
  's/(define eqshrstr\(a,b\)).*/\1 ((a)->shrlen == (b)->shrlen \&\& !__builtin_memcmp((a)->contents, (b)->contents, (a)->shrlen))/'
odd_host 5.1 equal-keys ltable.c 's/rawtsvalue\(gkey\(n\)\) == key/!strcmp(svalue(gkey(n)), getstr(key))/'
odd_host 5.5 string-id lobject.h 's/^  unsigned int hash;/& size_t id;/'
odd_host 5.3 table-flag lobject.h 's/^\} Table;/  int is_shared; &/'
odd_host 5.1 last-type lua.h 's/define LUA_TTHREAD.*/&\n#define LUA_TVECTOR 9/' lobject.h 's/(define LAST_TAG\s+)LUA_TTHREAD/\1LUA_TVECTOR/' \
  ltm.c 's/"proto", "upval"/"vector", &/'
odd_host 5.4 vector-type ltm.c 's/"number",/& "vector",/' lua.h \
  's/(LUA_TSTRING\s+)4/\15/; s/(LUA_TTABLE\s+)5/\16/; s/(LUA_TFUNCTION\s+)6/\17/; s/(LUA_TUSERDATA\s+)7/\18/; s/(LUA_TTHREAD\s+)8/\19/; s/(LUA_NUMTYPES\s+)9/\110/'
odd_host 5.2 small-stack luaconf.h 's/(define LUAI_MAXSTACK\s+)1000000/\150000/'
odd_host 5.4 large-stack luaconf.h 's/(define LUAI_MAXSTACK\s+)1000000/\12000000/'
odd_host 5.1 32bits luaconf.h 's/(define LUA_NUMBER\s+)double/\1float/; /define LUA_NUMBER_DOUBLE/d; s/"%lf"/"%f"/'
odd_host 5.4 32bits luaconf.h 's/(define LUA_32BITS\s+)0/\11/'

# For each function of the API that the library imports weakly, a host that does not export it.
without_each_function() {
  local folder=$TOOLS/odd/$1-lacking library=build/$(feature_of "$1")/fastclass.so name
  local names=$(nm -D "$library" | awk '$1 == "w" && $2 ~ /^lua/ { print $2 }')
  [ "$(cat "$folder/names" 2>/dev/null)" != "$names" ] || return 0
  rm -rf "$folder" && mkdir -p "$folder"
  cc -r -w -DLUA_USE_POSIX -DLUA_USE_DLOPEN -I"$(source_of "$1")" "$(source_of "$1")"/*.c lua_tests/hosts/host.c -o "$folder/all.o"
  for name in $names; do
    cc "$folder/all.o" -o "$folder/$name" -Wl,-E,--version-script=<(echo "{ global: *; local: $name; };") -lm -ldl -pthread
  done
  echo "$names" >"$folder/names"
}

# LuaJIT as a library under the same host, with or without GC64.
luajit_host() {
  local output=$TOOLS/odd/luajit-$1 source=$TOOLS/odd/luajit-$1.source flags=
  [ "$1" = gc64 ] || flags=-DLUAJIT_DISABLE_GC64
  if [ ! -e "$source/src/libluajit.a" ]; then
    rm -rf "$source" && cp -r "$(crate_folder luajit-src)/luajit2" "$source"
    make -C "$source/src" --silent libluajit.a BUILDMODE=static CCOPT=-O0 XCFLAGS="$flags" >"$source/log" 2>&1 || { cat "$source/log" && exit 1; }
  fi
  cc -I"$source/src" lua_tests/hosts/host.c "$source/src/libluajit.a" -o "$output" -Wl,-E -lm -ldl -pthread
}

prepare_luas >/dev/null
in_parallel without_each_function $versions
! is_chosen luajit || in_parallel luajit_host gc64 narrow
