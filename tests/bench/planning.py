#!/usr/bin/env python3
"""Measures how long `ebbwork bench` takes, how good its plans are, and what they gain."""

import argparse
import array
import json
import math
import os
import random
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

from against_stock import ROOT, SHORT_UNITS, cpu_name, output_of
from workloads import settle_plans

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from asteroids_harness import shortened  # noqa: E402

EBBWORK = ROOT / "build/bin/ebbwork"
UNITS = ROOT.parent / "shared/multibeam/units"
# The operation, the rows and the number of complex matrices.
LINALG_TASKS = [("inverse", 4, 2_000_000), ("inverse", 90, 4000), ("eigvals", 16, 100_000)]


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


def save_matrices(path: Path, rows: int, count: int) -> None:
    """A .npy file of complex matrices, in which 100 random ones repeat."""
    header = str({"descr": "<c16", "fortran_order": False, "shape": (count, rows, rows)})
    numbers = array.array("d", (random.gauss(0, 1) for _ in range(200 * rows * rows)))
    start = b"\x93NUMPY\1\0v\0" + header.ljust(117).encode() + b"\n"
    path.write_bytes(start + numbers.tobytes() * (count // 100))


def tasks_for_gain(folder: Path) -> dict[str, list[object]]:
    """The arguments of `ebbwork run` for tasks of each app. The first is the input."""
    tasks: dict[str, list[object]] = {name: [UNITS / f"{name}.wu"] for name in SHORT_UNITS}
    for name, periods in (("tiny_98", 1000), ("atlas_528", 150)):
        whole = UNITS.parents[1] / f"asteroids/units/{name}.in"
        (folder / f"{name}.in").write_text(shortened(whole, periods, 10))
        tasks[name] = [folder / f"{name}.in"]
    for op, rows, count in LINALG_TASKS:
        path = folder / f"{op}_{rows}.npy"
        save_matrices(path, rows, count)
        tasks[path.stem] = [path, "--set", f"op={op}"]
    return tasks


def cpu_seconds(task: list[object], place: Path) -> float:
    flags = ["--threads", 1, "--json", "-o", place, "--state-dir", place / "state"]
    return float(json.loads(output_of(EBBWORK, "run", *task, *flags))["tasks"][0]["cpu_s"])


def gain(folder: Path, _: int) -> None:
    """The two runs of a task share one core at the same time, so they meet the same noise."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"{'CPU time, s':16}{'estimates':>12}{'wisdom':>12}{'gain':>8}")
    for name, task in tasks_for_gain(folder).items():
        places = [folder / name / "estimates", folder / name / "wisdom"]
        bench(places[0] / "state", "--unit", task[0], "--estimate")
        bench(places[1] / "state", "--unit", task[0])
        settle_plans(places[0] / "state")
        with ThreadPoolExecutor() as pool:
            guessed, measured = pool.map(cpu_seconds, [task, task], places)
        print(f"{name:16}{guessed:12.2f}{measured:12.2f}{guessed / measured - 1:8.1%}", flush=True)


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
