#!/usr/bin/env bash
# Measures SUITES on LUAS, then writes their tables to build, and the main ones to docs/performance.md with its chart.
source scripts/common.sh
export LUA_PATH='./?.lua;;'

interpreters=$(benches/interpreters.sh)
for suite in ${SUITES:-programs searches sweep trace_limit heap $(lua5.1 -e 'print(table.concat(require("benches.suites").names, " "))')}; do
  measure=(benches/ratios.lua "$suite")
  [ ! -e "benches/$suite/run.lua" ] || measure=("benches/$suite/run.lua")
  while IFS=$'\t' read -r name program feature engines; do
    [[ $suite != heap || $name != 5.[235] ]] || continue
    [[ $suite != programs || $name == 5.[14] ]] || continue
    [[ $suite != searches || $name == 5.1 ]] || continue
    [[ $suite != trace_limit || $name != 5.* ]] || continue
    # Only the tables of Class have the engine that is not the default.
    [[ $suite =~ ^(class|sweep)$ && $name == 5.[14] ]] || engines=${engines%% *}
    # The sweep also has a row with the heap on.
    [[ $suite != sweep || $name == 5.[235] ]] || engines="$engines heap"
    for engine in $engines; do
      settings=(FASTCLASS_ENGINE="$engine")
      [ "$engine" != heap ] || settings=(HEAP=1)
      command=("$program" "${measure[@]}")
      [ "$suite" != programs ] || command=(benches/programs/run.py "$program")
      echo "$suite on $name, $engine engine" >&2
      LUA_CPATH="./build/$feature/?.so;;" env "${settings[@]}" "${command[@]}" |
        sed "s/^/$name $engine /"
    done
  done <<<"$interpreters" >"build/$suite.figures"
  lua5.1 benches/publish.lua "$suite" "build/$suite.figures"
done
