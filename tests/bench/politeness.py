#!/usr/bin/env python3
"""Measures how rules yield to other programs, beside the BOINC client's own controls."""

import argparse
import contextlib
import os
import random
import statistics
import sys
import time
from bisect import bisect_left
from collections.abc import Callable
from itertools import product
from pathlib import Path

from workloads import unit, workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from against_stock import cpu_name  # noqa: E402
from boinc_harness import ALWAYS_RUN, Client, Project  # noqa: E402
from harness import EXAMPLE_RULES, PROGRAM, Workplace, read_proc, shared_multibeam  # noqa: E402
from harness import descendants, stat_fields, wait_for, wait_for_workers  # noqa: E402
from harness import worker_threads  # noqa: E402

CORES = len(os.sched_getaffinity(0))
THROTTLES = (10, 25, 50, 75)

# About a second of work that lives in the second-level cache.
FOREGROUND = """import random, time, zlib
data = bytes(random.Random(1).choices(range(32), k=1 << 20))
start = time.monotonic()
for _ in range(25):
    zlib.compress(data)
print(time.monotonic() - start)
"""


def start_work(place: Workplace, rules: str, name: str = "16dc18ab", threads: int = CORES) -> int:
    """Returns the dispatcher's pid."""
    place.state.mkdir(exist_ok=True)
    (place.state / "active.rules").write_text(rules)
    place.start_stub("slot", unit(name), "--nthreads", threads)
    return int(wait_for(place.dispatchers, "a dispatcher")[0])


class CpuMeter:
    """A dispatcher's CPU time with its trials', by the nanosecond clocks of clock_getcpuclockid.

    A reading must be cheap, since it takes its time from the workers.
    """

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.parents: dict[int, int] = {}
        self.last_s = self.lost_s = 0.0

    def on_the_books_s(self) -> float:
        while True:
            os.kill(self.pid, 0)  # raises if the dispatcher has gone
            family = [self.pid, *descendants(self.pid, self.parents)]
            # A trial may end meanwhile.
            with contextlib.suppress(OSError):
                reaped = sum(int(ticks) for one in family for ticks in stat_fields(one)[13:15])
                living = sum(time.clock_gettime(~one << 3 | 2) for one in family)
                return float(living + reaped / os.sysconf("SC_CLK_TCK"))

    def read_s(self) -> float:
        now_s = self.on_the_books_s()
        # A process that is about to be reaped may be missed. Less than this is rounding.
        if now_s < self.last_s - 0.04:
            self.lost_s += self.last_s - now_s
        self.last_s = now_s
        return now_s + self.lost_s


def seconds_until(condition: Callable[[], bool], start: float) -> float:
    while not condition():
        if time.monotonic() > start + 120:
            sys.exit("the workers did not follow within two minutes")
        time.sleep(0.003)
    return time.monotonic() - start


def time_reactions(place: Workplace, label: str, workers: int, trials: int, gap_s: float) -> None:
    """From the start of a program until `workers` are left, and from its end until all return."""
    (pid,) = wait_for(place.dispatchers, "a dispatcher")
    wait_for_workers(pid, CORES)
    drops, returns = [], []
    for _ in range(trials):
        time.sleep(random.uniform(0.3, gap_s))
        start = time.monotonic()
        program = place.start_program(PROGRAM)
        drops.append(seconds_until(lambda: len(worker_threads(pid)) == workers, start))
        time.sleep(random.uniform(0.3, gap_s))
        program.kill()
        program.wait()
        returns.append(seconds_until(lambda: len(worker_threads(pid)) == CORES, time.monotonic()))
    figures = (statistics.median(drops), max(drops), statistics.median(returns), max(returns))
    print(f"{label:34}" + "".join(f"{figure:14.2f}" for figure in figures) + f"{trials:8}")


def start_client(place: Workplace, options: str = "") -> Client:
    client = Client(place, Project(place, [unit("16dc18ab")] * CORES), cpus=CORES)
    config = client.data / "cc_config.xml"
    config.write_text(config.read_text().replace("<options>", f"<options>\n{options}"))
    client.write_preferences(ALWAYS_RUN | {"leave_apps_in_memory": 1})
    client.attach()
    client.start()
    return client


def reaction() -> None:
    columns = ("drop: median", "worst", "back: median", "worst")
    print(f"\n{'Reaction, s':34}" + "".join(f"{name:>14}" for name in columns) + "  trials")
    for label, rules, workers in [
        ("1 thread at 20%", EXAMPLE_RULES.replace("= 8", "= granted"), 1),
        ("pause()", f"if isRunning({PROGRAM}) then pause() endif", 0),
    ]:
        with workplace() as place:
            start_work(place, rules)
            time_reactions(place, f"ebbwork, {label}", workers, 30, 0.8)
    with workplace() as place:
        start_client(place, f"<exclusive_app>{PROGRAM}</exclusive_app>")
        time_reactions(place, "BOINC, exclusive_app", 0, 5, 10)


def print_ripple_heading() -> None:
    print(f"\n{'Throttle, %':34}    asked     mean  worst 2 s is off by      any 0.25 s")


def print_ripple(label: str, pid: int, threads: int, percent: int, length_s: float) -> None:
    meter = CpuMeter(pid)
    used, times = [meter.read_s()], [time.monotonic()]
    while times[-1] < times[0] + length_s:
        time.sleep(0.01)
        times.append(time.monotonic())
        used.append(meter.read_s())

    def loads(window_s: float) -> list[float]:
        ends = ((i, bisect_left(times, start + window_s)) for i, start in enumerate(times))
        spans = ((used[j] - used[i], times[j] - times[i]) for i, j in ends if j < len(times))
        return [100 * cpu_s / span_s / threads for cpu_s, span_s in spans]

    mean = 100 * (used[-1] - used[0]) / (times[-1] - times[0]) / threads
    worst = max((load - percent for load in loads(2)), key=abs)
    short_term = f"{min(loads(0.25)):.0f} to {max(loads(0.25)):.0f}"
    print(f"{label:34}{percent:9}{mean:9.1f}{worst:+21.1f}{short_term:>16}")


def throttle() -> None:
    print_ripple_heading()
    # Full-length units, since a fast machine finishes a short one before the measurement ends.
    units = (("16dc18ab", CORES), ("07mr07ai", 1))
    for checked, (name, threads), percent in product((True, False), units, THROTTLES):
        with workplace() as place:
            if checked:
                place.ebbwork("bench", "--estimate", "--unit", unit(name))
            pid = start_work(place, f"setThrottle(all, {percent})", name, threads)
            wait_for(lambda: worker_threads(pid), "a worker")
            label = f"ebbwork, {name} on {threads}{'' if checked else ', first run'}"
            print_ripple(label, pid, threads, percent, 15)
    with workplace() as place:
        client = start_client(place)
        (pid,) = wait_for(place.dispatchers, "a dispatcher")
        for percent in THROTTLES:
            client.change_preferences(cpu_usage_limit=percent, leave_apps_in_memory=1)
            time.sleep(11)
            print_ripple("BOINC, cpu_usage_limit", pid, CORES, percent, 20)


def rules_cpu_ns(pid: int) -> int:
    threads = os.listdir(f"/proc/{pid}/task")
    own = [t for t in threads if read_proc(pid, f"task/{t}/comm") == "ebbwork-rules\n"]
    return sum(int(read_proc(pid, f"task/{t}/schedstat").split()[0]) for t in own)


def cost() -> None:
    print("\nThe rules' threads, beside 500 processes, 20 of them shells, and 4 new a second")
    everything = "include gaming; include laptop; include office-hours; include quiet"
    for label, rules in (("isRunning alone", EXAMPLE_RULES), ("four profiles", everything)):
        with workplace() as place:
            for _ in range(460):
                place.start_program("bystander", stdout=None, stderr=None)
            for _ in range(20):
                place.spawn(["sh", "-c", "sleep 1000; :"])
            place.spawn(["sh", "-c", "while :; do sleep 0.25; done"])
            pid = start_work(place, rules)
            time.sleep(3)
            before = rules_cpu_ns(pid)
            time.sleep(30)
            after = rules_cpu_ns(pid)
            print(f"{label:34}{(after - before) / 30e9:.2%} of a core")


def time_foreground(rules: str | None, processes: int) -> float:
    with workplace() as place:
        game = place / "steamapps/common/game.py"
        game.parent.mkdir(parents=True)
        game.write_text(FOREGROUND)
        if rules is not None:
            start_work(place, rules)
            time.sleep(1)
        players = [place.spawn([sys.executable, game]) for _ in range(processes)]
        return statistics.mean(float(player.communicate()[0]) for player in players)


def foreground() -> None:
    cases = {"no rule": "", "gaming": "include gaming", "priority = normal": "priority = normal"}
    print(f"\n{'Foreground slowdown, median of 9':34}" + "".join(f"{name:>20}" for name in cases))
    for processes in sorted({1, CORES}):
        ratios: dict[str, list[float]] = {name: [] for name in cases}
        for _ in range(9):
            alone = time_foreground(None, processes)
            for name, rules in cases.items():
                ratios[name].append(time_foreground(rules, processes) / alone - 1)
        medians = "".join(f"{statistics.median(values):20.1%}" for values in ratios.values())
        print(f"{f'{processes} busy of {CORES} cores':34}{medians}")


def main() -> None:
    parts = {part.__name__: part for part in (reaction, throttle, cost, foreground)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="may be repeated")
    chosen = parser.parse_args().only or parts
    if not shared_multibeam().is_dir() or CORES < 2:
        sys.exit(f"this needs two cores, and the real work units at {shared_multibeam()}")
    print(f"{cpu_name()}, {CORES} cores")
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
