#!/usr/bin/env bash
# Measures SUITES on LUAS, then rewrites their tables in docs/performance.md, and its chart.
source scripts/common.sh
export LUA_PATH='./?.lua;;'

interpreters=$(benches/interpreters.sh)
for suite in ${SUITES:-sweep heap $(lua5.1 -e 'print(table.concat(require("benches.suites").names, " "))')}; do
  measure=(benches/ratios.lua "$suite")
  [ ! -e "benches/$suite/run.lua" ] || measure=("benches/$suite/run.lua")
  while IFS=$'\t' read -r name program feature engines; do
    [[ $suite != heap || $name != 5.[235] ]] || continue
    # Only the tables of Class have the engine that is not the default.
    [[ $suite =~ ^(class|sweep)$ && $name == 5.[14] ]] || engines=${engines%% *}
    for engine in $engines; do
      echo "$suite on $name, $engine engine" >&2
      LUA_CPATH="./build/$feature/?.so;;" FASTCLASS_ENGINE=$engine "$program" "${measure[@]}" |
        sed "s/^/$name $engine /"
    done
  done <<<"$interpreters" >"build/$suite.figures"
  lua5.1 benches/publish.lua "$suite" "build/$suite.figures"
done
