#!/usr/bin/env python3
"""Times what ebbwork promises to do promptly. Exits with 1 if a worst case misses its target."""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from politeness import seconds_until
from workloads import workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
import absurd_input  # noqa: E402
from against_stock import cpu_name  # noqa: E402
from boinc_harness import ALWAYS_RUN, Client, Project  # noqa: E402
from gpu_harness import Gpus  # noqa: E402
from harness import Workplace, has_ended, wait_for, worker_threads  # noqa: E402
from history_harness import make_client_with_history  # noqa: E402
from slot_harness import UnitTask, kill_and_resume  # noqa: E402

TRIALS = 20


def resume(place: Workplace) -> list[float]:
    """From a kill of the dispatcher until two tasks are at work again."""
    unit = place.generate_steady("a.wu", 1600)
    tasks = [UnitTask(place, name, unit).start() for name in "ab"]
    return [kill_and_resume(place, tasks) for _ in range(TRIALS)]


def refuse(place: Workplace) -> list[float]:
    """From the start of a command until it has refused an absurd file."""
    times = []
    for name in absurd_input.ABSURD:
        absurd_input.write(place, name)
        start = time.monotonic()
        absurd_input.expect_refusal(place, name)
        times.append(time.monotonic() - start)
    return times


def suspend(place: Workplace) -> list[float]:
    """From the BOINC client's suspend message until the task's worker has gone."""
    client = Client(place, Project(place, [place.generate_steady("a.wu", 1000)]))
    client.write_preferences(ALWAYS_RUN | {"leave_apps_in_memory": 1})
    client.attach()
    client.start()
    pid = place.dispatcher()
    channel = client.slot_of("task_0") / "boinc_mmap_file"
    times = []
    for _ in range(TRIALS):
        wait_for(lambda: worker_threads(pid), "a worker")
        time.sleep(random.uniform(0.5, 1.5))
        client.task("task_0", "suspend")
        seconds_until(lambda: b"<suspend/>" in channel.read_bytes()[:1024], time.monotonic())
        times.append(seconds_until(lambda: not worker_threads(pid), time.monotonic()))
        client.task("task_0", "resume")
    return times


def exclude(place: Workplace) -> list[float]:
    """From a rule that excludes a GPU until its process has ended."""
    gpus = Gpus(place, disguised=True)
    rules = place / "my.rules"
    rules.write_text("")
    unit = place.generate_steady("a.wu", 1000)
    place.ebbwork("bench", "--estimate", "--unit", unit, "--device", gpus.numbers[0], timeout=900)
    place.start("run", unit, "--rules", rules, "--threads", 0, *gpus.flags())
    times = []
    for _ in range(TRIALS):
        pid = gpus.pid()
        time.sleep(random.uniform(0.5, 1.5))
        rules.write_text("excludeGPU(all)")
        times.append(seconds_until(lambda: bool(has_ended(pid)), time.monotonic()))
        rules.write_text("")
    return times


def history(place: Workplace) -> list[float]:
    """From the start of `ebbwork history` until it has drawn a year of 4 apps and 5 sensors."""
    make_client_with_history(place / "BOINC", 365, apps="abcd", sensors=5)
    times = []
    for _ in range(TRIALS):
        start = time.monotonic()
        place.ebbwork("history", "--days", 366, "--report", "year.html", "--boinc-dir", "BOINC")
        times.append(time.monotonic() - start)
    return times


TARGETS_S: dict[Callable[[Workplace], list[float]], float] = {
    resume: 2,
    refuse: 1,
    suspend: 0.5,
    exclude: 1,
    history: 1,
}


def main() -> None:
    parts = {part.__name__: part for part in TARGETS_S}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="may be repeated")
    missed = []
    print(f"{cpu_name()}\n{'Seconds':10}{'median':>8}{'worst':>8}{'target':>8}")
    for name in parser.parse_args().only or parts:
        with workplace() as place:
            times, target = parts[name](place), TARGETS_S[parts[name]]
        figures = f"{statistics.median(times):8.2f}{max(times):8.2f}{target:8.2f}"
        print(f"{name:10}{figures}  {parts[name].__doc__}", flush=True)
        if max(times) >= target:
            missed.append(name)
    sys.exit(f"These missed their targets: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
