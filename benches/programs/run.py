#!/usr/bin/env python3
"""What does the heap gain in real programs that use nothing else of fastclass, and what does mimalloc gain?

    LUA_CPATH='build/lua54/?.so;;' LIBRARIES=FOLDER benches/programs/run.py INTERPRETER

The sides run together on one core, and must print the same. Figures are medians of CPU time and of peak memory.
"""
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = int(os.environ.get("PROCESSES", "5"))
# For each clone in LIBRARIES, the arguments with which it works on its own source. Fennel needs `make fennel` first.
PROGRAMS = {
    "luacheck": "bin/luacheck.lua --no-cache --no-config --no-color --quiet src spec",
    "tl": "tl check teal/check/visitors.tl",
    "Fennel": "fennel --add-fennel-path src/?.fnl --require-as-include --compile src/launcher.fnl",
}
SIDES = {
    "malloc": {},
    "heap": {"LUA_INIT": 'assert(require("fastclass.heap").enable())'},
    "mimalloc": {"LD_PRELOAD": "libmimalloc.so.2"},
}
PATHS = {"LUA_PATH": "./?.lua;./?/init.lua;src/?.lua;src/?/init.lua;;", "LUA_CPATH": f"{Path.cwd()}/{os.environ['LUA_CPATH']}"}


def race(command: list[str], folder: Path) -> dict[str, float]:
    outputs = [tempfile.TemporaryFile() for _ in SIDES]
    runners = [subprocess.Popen(command, cwd=folder, stdout=output, env={**os.environ, **PATHS, **settings})
               for output, settings in zip(outputs, SIDES.values())]
    malloc, heap, mimalloc = (os.wait4(runner.pid, 0)[2] for runner in runners)
    texts = {os.pread(output.fileno(), 1 << 26, 0) for output in outputs}
    if len(texts) > 1 or not texts.pop():
        sys.exit(f"{folder.name}: the outputs differ, or are empty")
    seconds = [usage.ru_utime + usage.ru_stime for usage in (malloc, heap, mimalloc)]
    return {"heap": seconds[0] / seconds[1], "mimalloc": seconds[0] / seconds[2],
            "memory": heap.ru_maxrss / malloc.ru_maxrss}


os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
for name, arguments in PROGRAMS.items():
    clone = Path(os.environ.get("LIBRARIES", ""), name)
    if not clone.is_dir():
        print(f"skipped {name}: LIBRARIES has no clone of it", file=sys.stderr)
        continue
    rounds = [race([sys.argv[1], *arguments.split()], clone) for _ in range(ROUNDS)]
    for figure in rounds[0]:
        print(name, figure, f"{statistics.median(results[figure] for results in rounds):.4f}")
