#!/usr/bin/env python3
"""Measures what it costs to spread one task over two threads, and to run it through a stub."""

import os
import statistics
import sys
import time
from pathlib import Path

from against_stock import cpu_name
from workloads import copy_of_state, shortened, workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from harness import Workplace, read_proc, shared_multibeam, wait_for, worker_threads  # noqa: E402

ROUNDS = 5


def time_tasks(place: Workplace, unit: Path, tasks: int) -> float:
    """The mean time of tasks that share two threads, each with a dispatcher of its own."""
    start = time.monotonic()
    stubs = []
    for task in range(tasks):
        state = copy_of_state(place, f"state-{start}-{task}")
        flags = ["--nthreads", 2 // tasks, "--state-dir", state]
        stubs.append(place.start_stub(f"slot-{start}-{task}", unit, *flags))
    times: dict[int, float] = {}
    while len(times) < tasks:
        time.sleep(0.02)
        for stub in stubs:
            if stub.poll() is not None:
                times.setdefault(stub.pid, time.monotonic() - start)
    if any(stub.returncode != 0 for stub in stubs):
        sys.exit("a task has failed")
    return statistics.mean(times.values())


def overhead(place: Workplace, unit: Path) -> tuple[float, float]:
    """The shares of the CPU time that go to the stub, and to all the dispatcher's other threads."""
    stub = place.start_stub("slot", unit, "--nthreads", 2)
    dispatcher = wait_for(place.dispatchers, "a dispatcher")[0]
    workers: set[int] = set()
    times: dict[tuple[int, int], int] = {}
    while stub.poll() is None:
        workers.update(worker_threads(dispatcher))
        for pid in (stub.pid, dispatcher):
            for thread in Path(f"/proc/{pid}/task").glob("*"):
                if fields := read_proc(pid, f"task/{thread.name}/schedstat").split():
                    times[pid, int(thread.name)] = int(fields[0])
        time.sleep(0.2)
    others = {key: ns for key, ns in times.items() if key[1] not in workers}
    in_stub = sum(ns for (pid, _), ns in others.items() if pid == stub.pid)
    total = sum(times.values())
    return in_stub / total, (sum(others.values()) - in_stub) / total


def main() -> None:
    if not shared_multibeam().is_dir() or len(os.sched_getaffinity(0)) < 2:
        sys.exit(f"this needs two cores, and the real work units at {shared_multibeam()}")
    print(cpu_name())
    with workplace() as place:
        unit = shortened("PG0395", 0.5, place / "unit.wu")
        place.ebbwork("bench", "--quick", "--unit", unit, timeout=None)
        in_stub, serving = overhead(place, unit)
        print(f"Of the CPU time, the stub takes {in_stub:.2%} and serving it {serving:.2%}")
        ratios = []
        for _ in range(ROUNDS):
            apart, together = time_tasks(place, unit, 2), time_tasks(place, unit, 1)
            ratios.append(apart / 2 / together)
            print(f"two tasks {apart:.2f} s, one on two threads {together:.2f} s: {ratios[-1]:.1%}")
        print(f"median throughput of two threads on one task: {statistics.median(ratios):.1%}")


if __name__ == "__main__":
    main()
