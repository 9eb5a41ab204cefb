#!/usr/bin/env python3
"""Measures the governor under the real BOINC client, beside the client's own controls."""

import argparse
import random
import statistics
import sys
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path

from politeness import THROTTLES, CpuMeter, seconds_until
from workloads import workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from against_stock import cpu_name  # noqa: E402
from boinc_harness import Project, assert_valid  # noqa: E402
from governor_harness import Host, OtherProject, exact_cpu_s, is_stopped, load_of  # noqa: E402
from gpu_harness import Gpus  # noqa: E402
from harness import PROGRAM, Workplace, memory_kib, wait_for, worker_threads  # noqa: E402

KINDS = ("single", "threads", "wrapper", "gpu")
OWN = "multibeam"
CPUS = {"single": 1, "threads": 2, "wrapper": 1, "gpu": 1, OWN: 1}

Meter = Callable[[], float]


class MixedHost(Host):
    """One task of each kind of app, and one of ebbwork's."""

    def __init__(self, place: Workplace) -> None:
        Gpus(place, disguised=True)
        self.own = Project(place, [place.generate_steady("a.wu", 1600)])
        others = [OtherProject(place, kind) for kind in KINDS]
        super().__init__(place, *others, self.own, cpus=6, leave_apps_in_memory=1)
        self.ebbwork("bench", "--estimate", "--unit", "a.wu")
        self.client.start()
        self.govern()
        self.await_limits(**dict.fromkeys(CPUS, 100))
        wait_for(lambda: place.fraction_done("task_0") > 0, "ebbwork's task")
        self.meters: dict[str, Meter] = {OWN: CpuMeter(place.dispatcher()).read_s}
        for kind in KINDS:
            self.meters[kind] = meter_of(self.await_pids(kind, 2 if kind == "wrapper" else 1))

    def run_only(self, apps: Sequence[str], percent: int) -> None:
        rules = "".join(f"setThrottle({app}, {percent}%)\n" for app in apps)
        self.use(f"setThrottle(all, 0%)\nhandBackAfter = 1h\n{rules}")
        time.sleep(2)


def meter_of(pids: list[int]) -> Meter:
    return lambda: float(sum(map(exact_cpu_s, pids)))


def sample(meters: dict[str, Meter], length_s: float) -> tuple[list[float], dict[str, list[float]]]:
    times: list[float] = []
    used: dict[str, list[float]] = {name: [] for name in meters}
    while not times or times[-1] < times[0] + length_s:
        times.append(time.monotonic())
        for name, meter in meters.items():
            used[name].append(meter())
        time.sleep(0.02)
    return times, used


def print_row(label: str, percent: int, times: list[float], used: list[float], cpus: int) -> None:
    def loads(window_s: float) -> list[float]:
        ends = ((i, bisect_left(times, start + window_s)) for i, start in enumerate(times))
        spans = ((used[j] - used[i], times[j] - times[i]) for i, j in ends if j < len(times))
        return [100 * work / (span * cpus) for work, span in spans]

    mean = 100 * (used[-1] - used[0]) / ((times[-1] - times[0]) * cpus)
    worst = max(abs(load - percent) for load in loads(2))
    spread = f"{min(loads(0.25)):.0f} to {max(loads(0.25)):.0f}"
    print(f"{label:44}{percent:6}{mean:8.1f}{worst:22.1f}{spread:>14}", flush=True)


def measure_together(host: MixedHost, apps: Sequence[str], percent: int, length_s: float) -> None:
    host.run_only(apps, percent)
    times, used = sample({app: host.meters[app] for app in apps}, length_s)
    for app in apps:
        print_row(f"{app}, one of {len(apps)}", percent, times, used[app], CPUS[app])
    if len(apps) > 2:
        total = [sum(readings) for readings in zip(*used.values())]
        print_row("  all together", percent, times, total, sum(CPUS[app] for app in apps))


def ripple(host: MixedHost) -> None:
    """A share can be measured only while the cores suffice, so few tasks run at the higher ones."""
    print(f"\n{'Throttle, %':44} asked    mean   worst 2 s is off by    any 0.25 s")
    measure_together(host, list(CPUS), THROTTLES[0], 9)
    for percent in THROTTLES[1:]:
        for apps in (["single", OWN], ["wrapper", "gpu"], ["threads"]):
            measure_together(host, apps, percent, 7)


def reaction(host: MixedHost) -> None:
    host.use(f"if isRunning({PROGRAM}) then pause() endif")
    pids, dispatcher = host.pids(), host.place.dispatcher()
    stops, starts = [], []
    for _ in range(30):
        time.sleep(random.uniform(0.5, 1))
        start = time.monotonic()
        program = host.place.start_program(PROGRAM)
        # A process takes its signal only when it next has a core.
        stops.append(seconds_until(lambda: all(map(is_stopped, pids)), start))
        seconds_until(lambda: not worker_threads(dispatcher), start)
        time.sleep(random.uniform(0.2, 0.5))
        program.kill()
        program.wait()
        starts.append(seconds_until(lambda: not any(map(is_stopped, pids)), time.monotonic()))
    print("\nReaction of all other projects' processes to a program, in 30 trials")
    for label, times in (("stop", stops), ("go on", starts)):
        print(f"{label:8}median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


def mixed() -> None:
    with workplace() as place:
        host = MixedHost(place)
        ripple(host)
        reaction(host)
        host.use("")
        host.finish()
        host.own.wait_for_reports(900)
        assert_valid(place, host.own, 0)
        print("All five results are valid.")


def clients_own() -> None:
    print(f"\n{'BOINC: throttle, %':44} asked    mean   worst 2 s is off by    any 0.25 s")
    with workplace() as place:
        host = Host(place, OtherProject(place, "single"), leave_apps_in_memory=1)
        host.client.start()
        meter = meter_of(host.await_pids("single"))
        for percent in THROTTLES:
            host.client.change_preferences(leave_apps_in_memory=1, cpu_usage_limit=percent)
            time.sleep(10)
            times, used = sample({"": meter}, 20)
            print_row("single", percent, times, used[""], 1)


def cost() -> None:
    print(f"\n{'The governor and its watchdog, with 64 tasks':76}% of a core  MB resident")
    for kind in ("single", "wrapper"):
        with workplace() as place:
            host = Host(place, OtherProject(place, kind, tasks=64), cpus=64)
            host.client.start()
            host.govern()
            host.await_pids(kind, 128 if kind == "wrapper" else 64)
            for rules in ("", "setThrottle(all, 37%)", "include gaming; lowerThrottle(all, 37%)"):
                host.use(rules)
                time.sleep(45 if not rules else 5)
                pids = [host.status()["pid"], host.watchdog()]
                load = 100 * load_of(pids, 30)
                resident = sum(memory_kib(pid, "VmHWM") for pid in pids) * 1024 / 1e6
                print(f"{kind:10}{rules or 'no rules':66}{load:11.2f}{resident:13.1f}", flush=True)


def main() -> None:
    parts = {"mixed": mixed, "boinc": clients_own, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="by default, all")
    chosen = parser.parse_args().part
    print(cpu_name())
    for name, part in parts.items():
        if chosen in (None, name):
            part()


if __name__ == "__main__":
    main()
