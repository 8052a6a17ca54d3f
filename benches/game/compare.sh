#!/usr/bin/env bash
# Plays the game with class.lua and with each of SETUPS, and checks that they agree.
# Then it races SIDES against class.lua, for ROUNDS rounds.
# COUNT=1 counts instructions with callgrind, which takes some minutes for each. LUA is the interpreter.
source scripts/common.sh
: "${DST_SCRIPTS:?name the folder with the scripts of the game: make game DST_SCRIPTS=...}"
provide_lua 5.1
LUA=${LUA:-lua5.1}
out=build/game
make --silent mod
mkdir -p $out/mods
cp -r build/mods/fastclass benches/game/mods/* $out/mods/
build_library lua51
export LUA_PATH='./?.lua' LUA_CPATH='./build/lua51/?.so'

for setup in class ${SETUPS:-fastclass heap late mod native_mod leaks lag profiled}; do
  counter=()
  if [ -n "${COUNT:-}" ]; then
    counter=(valgrind --quiet --tool=callgrind --dump-before='*difftime*' --callgrind-out-file="$out/$setup.count")
  fi
  if ! "${counter[@]}" "$LUA" benches/game/run.lua "$DST_SCRIPTS" "$setup" >"$out/$setup.txt" 2>"$out/$setup.log"; then
    cat "$out/$setup.log" >&2
    exit 1
  fi
  echo "== $setup: $(tail -n 2 "$out/$setup.txt" | xargs)"
  cat "$out/$setup.log"
  if [ -n "${COUNT:-}" ]; then
    echo "instructions to spawn $(sed -n 's/^totals: //p' "$out/$setup.count.2"), to tick $(sed -n 's/^totals: //p' "$out/$setup.count.4")"
  fi
  diff "$out/class.txt" "$out/$setup.txt"
done
echo "The results are the same."

sides="fastclass heap small_pages class_heap"
[[ $LUA == *jit* ]] || sides="$sides lua mimalloc jemalloc"
if [ "${ROUNDS:=5}" != 0 ]; then
  scripts/setup.sh allocators
  echo "== times faster than with class.lua, in CPU time, over $ROUNDS rounds"
  env -u STABLE benches/game/race.py "$DST_SCRIPTS" "$LUA" "$ROUNDS" ${SIDES:-$sides}
fi
