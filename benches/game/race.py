#!/usr/bin/env python3
"""How many times faster than with class.lua does the whole game spawn and tick, in CPU time?

    race.py SCRIPTS_FOLDER INTERPRETER ROUNDS SIDE...

Runs one after another differ by 30% on a shared machine. Here all sides share one core and begin each
phase together, so they meet the same noise. A figure is the median over the rounds.
"""
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

# The setup of run.lua, and the environment.
SIDES: dict[str, tuple[str, dict[str, str]]] = {
    "class": ("class", {}),
    "fastclass": ("fastclass", {}),
    "lua": ("fastclass", {"FASTCLASS_ENGINE": "lua"}),
    "heap": ("fastclass", {"HEAP": "default"}),
    "small_pages": ("fastclass", {"HEAP": "small_pages"}),
    "class_heap": ("class", {"HEAP": "default"}),
    # The heap's peers. LuaJIT does not use malloc, so they are for stock Lua.
    "mimalloc": ("fastclass", {"LD_PRELOAD": "libmimalloc.so.2"}),
    "jemalloc": ("fastclass", {"LD_PRELOAD": "libjemalloc.so.2"}),
}
PHASES = ("spawn", "tick")


def start(scripts: str, interpreter: str, side: str) -> subprocess.Popen[str]:
    setup, variables = SIDES[side]
    command = [interpreter, "benches/game/run.lua", scripts, setup]
    environment = {**os.environ, "PACED": "1", **variables}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe, text=True, env=environment)


def wait_for(runner: subprocess.Popen[str], figures: dict[str, float]) -> None:
    """Notes what the runner has measured, until it waits for the others."""
    said = ""
    for line in runner.stderr:
        if line == "waiting\n":
            status = Path(f"/proc/{runner.pid}/status").read_text()
            figures["peak"] = float(re.search(r"VmHWM:\s+(\d+)", status)[1])
            return
        if "cannot be preloaded" in line:
            sys.exit(line)
        if timing := re.match(r"(\w+) ([\d.]+) s", line):
            figures[timing[1]] = float(timing[2])
        said += line
    sys.exit(f"a runner stopped: {said or 'it crashed'}")


def race(scripts: str, interpreter: str, sides: list[str]) -> list[dict[str, float]]:
    runners = [start(scripts, interpreter, side) for side in sides]
    figures: list[dict[str, float]] = [{} for _ in sides]
    try:
        for _ in (*PHASES, "end"):
            for runner, own in zip(runners, figures):
                wait_for(runner, own)
            for runner in runners:
                print(file=runner.stdin, flush=True)
    finally:
        for runner in runners:
            runner.kill()
    return figures


def main(scripts: str, interpreter: str, rounds: str, *sides: str) -> None:
    if unknown := set(sides) - set(SIDES):
        sys.exit(f"there is no side {unknown.pop()}; the choices are: {', '.join(SIDES)}")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    results = [race(scripts, interpreter, ["class", *sides]) for _ in range(int(rounds))]
    for place, side in enumerate(sides, 1):
        spawn, tick, peak = (statistics.median(r[0][key] / r[place][key] for r in results) for key in (*PHASES, "peak"))
        print(f"{side:12} spawn {spawn:.2f}x  tick {tick:.2f}x  peak memory {1 / peak:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
