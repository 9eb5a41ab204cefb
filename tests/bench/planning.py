#!/usr/bin/env python3
"""Measures how long `ebbwork bench` takes, how good its plans are, and what they gain."""

import argparse
import json
import math
import os
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

from against_stock import ROOT, SHORT_UNITS, cpu_name, output_of, run_unit
from workloads import settle_plans

EBBWORK = ROOT / "build/bin/ebbwork"
UNITS = ROOT.parent / "shared/multibeam/units"


def bench(state: Path, *arguments: object) -> dict[tuple[str, int], Any]:
    found = json.loads(output_of(EBBWORK, "bench", "--json", "--state-dir", state, *arguments))
    return {(plan["problem"], plan["workers"]): plan for plan in found["plans"]}


def duration(folder: Path, _: int) -> None:
    for label in ("bench --quick", "bench"):
        start = time.monotonic()
        problems = {problem for problem, _ in bench(folder / label, *label.split()[1:])}
        print(f"{label}: {len(problems)} problems in {time.monotonic() - start:.0f} s")


def quality(folder: Path, runs: int) -> None:
    """Against the times of a patient run, which tries every variant at length."""
    truth = bench(folder / "patient", "--patient")
    excesses: dict[tuple[str, int], list[float]] = {key: [] for key in truth}
    for run in range(runs):
        for key, plan in bench(folder / str(run)).items():
            times = truth[key]["seconds"]
            excesses[key].append(times.get(plan["winner"], math.inf) / min(times.values()) - 1)
    near = {key: sum(excess <= 0.05 for excess in some) for key, some in excesses.items()}
    print(f"behind the best, on average: {statistics.mean(sum(excesses.values(), [])):.1%}")
    print(f"within 5% of the best: {sum(near.values()) / runs / len(near):.1%} of all choices")
    misses = [key for key, count in near.items() if count < 0.9 * runs]
    print(f"so in 9 of 10 runs: {len(near) - len(misses)} of {len(near)} plans")
    for key in misses:
        print(f"  {key}: in {near[key]} of {runs} runs, at worst {max(excesses[key]):.0%} behind")


def start(folder: Path, runs: int) -> None:
    """By the dispatcher's log. Finding the kinds of core is part of getting to the first task."""
    bench(folder, "--quick")
    output_of(EBBWORK, "generate", "--size", "tiny", "-o", folder / "a.wu")
    costs = []
    for run in range(runs + 1):
        (folder / "dispatcher.log").unlink(missing_ok=True)
        output_of(EBBWORK, "run", folder / "a.wu", "-o", folder / str(run), "--state-dir", folder)
        log = (folder / "dispatcher.log").read_text()
        begun, first_task = map(datetime.fromisoformat, re.findall(r"(.{23}).* starts", log)[:2])
        plans, read_ms = re.findall(r"has (\d+) plans, read in (\S+) ms", log)[0]
        costs.append((first_task - begun).total_seconds() * 1e3 + float(read_ms))
        while "leaving" not in (folder / "dispatcher.log").read_text():
            time.sleep(0.1)
    # The first run checked the problems that typical units do not have.
    median, worst = statistics.median(costs[1:]), max(costs[1:])
    print(f"start with {plans} plans: median {median:.0f} ms, worst {worst:.0f} ms")


def gain(folder: Path, _: int) -> None:
    """The two runs of a unit share one core at the same time, so they meet the same noise."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"{'CPU time, s':16}{'estimates':>12}{'wisdom':>12}{'gain':>8}")
    for name in SHORT_UNITS:
        unit = UNITS / f"{name}.wu"
        places = [folder / name / "estimates", folder / name / "wisdom"]
        bench(places[0] / "state", "--unit", unit, "--estimate")
        bench(places[1] / "state", "--unit", unit)
        settle_plans(places[0] / "state")
        with ThreadPoolExecutor() as pool:
            tasks = [pool.submit(run_unit, unit, EBBWORK, place) for place in places]
        guessed, measured = (task.result()["cpu_s"] for task in tasks)
        print(f"{name:16}{guessed:12.1f}{measured:12.1f}{guessed / measured - 1:8.1%}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (duration, start, quality, gain)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="may be repeated")
    parser.add_argument("--runs", type=int, default=10, help="of each comparison")
    arguments = parser.parse_args()
    if not UNITS.is_dir():
        sys.exit(f"no real work units at {UNITS}")
    print(cpu_name())
    for name in arguments.only or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), arguments.runs)


if __name__ == "__main__":
    main()
