#!/usr/bin/env bash
# Builds what the benchmarks need, and prints a line for each of LUAS: its name, interpreter, cargo
# feature and engines, with tabs between them.
source scripts/common.sh

scripts/setup.sh bench >&2
luas=$(prepare_luas)
for lua in $luas; do
  program=$(command -v "$(interpreter_of "$lua")")
  printf '%s\t%s\t%s\t%s\n' "$lua" "$program" "$(feature_of "$lua")" "$(engines_of "$lua")"
done
cc -O2 -shared -fPIC benches/floor.c -o build/floor.so
