#!/usr/bin/env python3
"""Measures how the period search follows rules, reports progress, and grows with its input."""

import argparse
import json
import random
import statistics
import sys
import time
from pathlib import Path

from against_stock import cpu_name
from politeness import print_ripple, print_ripple_heading, seconds_until
from workloads import settle_plans, workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from asteroids_harness import FILE_NAMES, points_of, shared_asteroids, shortened  # noqa: E402
from boinc_harness import Client, Project  # noqa: E402
from harness import PROGRAM, Workplace, memory_kib, wait_for, worker_threads  # noqa: E402

LARGEST = shared_asteroids() / "units/surveys_4279.in"


def plan(place: Workplace) -> None:
    place.ebbwork("bench", "--quick", "--unit", LARGEST)
    settle_plans(place.state)


def start_largest(place: Workplace) -> int:
    """Returns the dispatcher's pid."""
    plan(place)
    place.start("run", LARGEST, "--threads", 1)
    wait_for(lambda: place.fraction_done(LARGEST.stem), "a commit")
    return int(place.dispatcher())


def throttle(place: Workplace) -> None:
    pid = start_largest(place)
    print_ripple_heading()
    for percent in (10, 25, 50, 75):
        (place.state / "active.rules").write_text(f"setThrottle(period_search, {percent}%)")
        time.sleep(1.5)
        print_ripple("period_search", pid, 1, percent, 10)


def pause(place: Workplace) -> None:
    pid = start_largest(place)
    (place / "pause.rules").write_text("pause()")
    (place / "program.rules").write_text(f"if isRunning({PROGRAM}) then pause() endif")
    causes = {
        "`ebbwork pause`": lambda: place.start("pause"),
        "`ebbwork rules use`": lambda: place.start("rules", "use", "pause.rules"),
        "a program that a rule names": lambda: place.start_program(PROGRAM),
    }
    for name, cause in causes.items():
        times = []
        for _ in range(30):
            place.ebbwork("resume")
            place.ebbwork("rules", "use", "program.rules")
            wait_for(lambda: worker_threads(pid), "a worker")
            time.sleep(random.uniform(0.3, 0.6))
            start = time.monotonic()
            process = cause()
            times.append(seconds_until(lambda: not worker_threads(pid), start))
            process.kill()
            process.wait()
        print(f"From the start of {name} until the worker has gone:", end=" ")
        print(f"median {statistics.median(times):.2f} s, worst {max(times):.2f} s of {len(times)}")


def with_more_points(factor: int) -> str:
    """The largest unit's first trial periods, with its points as one curve, so many times over."""
    lines = shortened(LARGEST, 2, weight=10).splitlines()
    points = [" ".join(point) for point in points_of(lines)] * factor
    return "\n".join([*lines[:14], "1", f"{len(points)} 0", *points, ""])


def growth(place: Workplace) -> None:
    plan(place)
    print(f"{'points':>8}{'CPU s':>8}{'ms for each point':>20}{'peak MB':>10}")
    for factor in (1, 2, 5, 10):
        unit = place / f"{factor}.in"
        unit.write_text(with_more_points(factor))
        run = place.start("run", unit, "--threads", 1, "--json")
        wait_for(lambda: place.fraction_done(unit.stem), "a commit")
        kib = sum(memory_kib(pid, "VmHWM") for pid in place.stubs())
        cpu_s = json.loads(run.communicate()[0])["tasks"][0]["cpu_s"]
        kib += memory_kib(place.dispatcher(), "VmHWM")
        points = len(points_of(unit.read_text().splitlines()))
        print(f"{points:8}{cpu_s:8.2f}{1e3 * cpu_s / points:20.3f}{kib * 1.024e-3:10.1f}")
        wait_for(lambda: not place.dispatchers(), "the dispatcher to leave")


def progress(place: Workplace) -> None:
    """Over a whole unit, which takes five rounds of tuning."""
    unit = shared_asteroids() / "units/atlas_528.in"
    client = Client(place, Project(place, [unit], *FILE_NAMES, app="period_search"))
    client.attach("--app", "period_search")
    client.start()
    place.dispatcher()
    start = time.monotonic()
    output = wait_for(lambda: [*client.data.glob("slots/*/period_search_out.part")], "a slot")[0]
    wait_for(lambda: output.stat().st_size, "the weight to be tuned")
    seen = []
    while place.stubs():
        seen.append((time.monotonic() - start, client.fractions_done().get("task_0", 1)))
        time.sleep(0.5)
    whole_s = time.monotonic() - start
    worst = max((fraction - elapsed / whole_s for elapsed, fraction in seen), key=abs)
    print(f"In {whole_s:.0f} s under the client, its fraction done was at worst", end=" ")
    print(f"{100 * worst:+.1f} points from the share of time elapsed")


def main() -> None:
    parts = {part.__name__: part for part in (throttle, pause, growth, progress)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="may be repeated")
    names = parser.parse_args().only or parts
    if not LARGEST.exists():
        parser.error(f"no real work unit at {LARGEST}")
    print(cpu_name())
    for name in names:
        with workplace() as place:
            parts[name](place)


if __name__ == "__main__":
    main()
