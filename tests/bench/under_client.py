#!/usr/bin/env python3
"""Runs the four PG units under the real BOINC client, and measures what the client is told."""

import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from against_stock import SHORT_UNITS, cpu_name  # noqa: E402
from boinc_harness import Client, Project  # noqa: E402
from harness import Workplace, cpu_seconds, memory_kib, read_proc, shared_multibeam  # noqa: E402

SAMPLE_INTERVAL_S = 0.25


def exact_cpu_seconds(pid: int) -> float:
    """Of the threads that are alive. /proc/PID/stat counts only in hundredths."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int(read_proc(pid, f"task/{t.name}/schedstat").split()[0]) for t in threads) / 1e9


class Observer:
    def __init__(self, place: Workplace) -> None:
        self.place = place
        self.fractions: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.dispatcher_cpu_s: dict[int, float] = {}
        self.stub_cpu: dict[int, list[tuple[float, float]]] = defaultdict(list)
        self.stub_kib = 0

    def sample(self) -> None:
        for name, task in self.place.tasks().items():
            self.fractions[name].append((time.monotonic(), task["fraction_done"]))
        try:
            for pid in self.place.dispatchers():
                self.dispatcher_cpu_s[pid] = cpu_seconds(pid)
            for pid in self.place.stubs():
                self.stub_cpu[pid].append((time.monotonic(), exact_cpu_seconds(pid)))
                self.stub_kib = max(self.stub_kib, memory_kib(pid, "VmHWM"))
        except (OSError, IndexError, TypeError):
            pass  # The process ended meanwhile.

    def worst_gap(self, task: str) -> float:
        samples = self.fractions[task]
        start, end = samples[0][0], samples[-1][0]
        return max(abs(done - (moment - start) / (end - start)) for moment, done in samples)

    def stub_load(self) -> float:
        spans = [(samples[0], samples[-1]) for samples in self.stub_cpu.values()]
        return max(last[1] / (last[0] - first[0]) for first, last in spans)


def measure(place: Workplace) -> None:
    units = [shared_multibeam() / f"units/{name}.wu" for name in SHORT_UNITS]
    project = Project(place, units)
    client = Client(place, project)
    client.attach()
    client.start()
    observer = Observer(place)
    while len(project.reports()) < len(units):
        observer.sample()
        time.sleep(SAMPLE_INTERVAL_S)

    print(f"{cpu_name()}, two tasks at a time")
    print(f"{'unit':8}{'reported CPU s':>16}{'fraction done off by, points':>30}")
    for index, unit in enumerate(units):
        place.ebbwork("compare", unit.with_suffix(".result.sah"), project.upload(index))
        cpu_s = project.reports()[f"task_{index}"]["cpu_time"]
        print(f"{unit.stem:8}{cpu_s:16.1f}{100 * observer.worst_gap(f'task_{index}'):30.1f}")
    reported = sum(report["cpu_time"] for report in project.reports().values())
    print(f"reported CPU time: {reported / sum(observer.dispatcher_cpu_s.values()):.1%} of /proc's")
    print(f"a stub, at most: {observer.stub_kib * 1024 / 1e6:.1f} MB resident,", end=" ")
    print(f"{observer.stub_load():.2%} of a core")


def main() -> None:
    if not shared_multibeam().is_dir():
        sys.exit(f"no real work units at {shared_multibeam()}")
    with tempfile.TemporaryDirectory() as folder:
        place = Workplace(Path(folder))
        try:
            measure(place)
        finally:
            place.close()


if __name__ == "__main__":
    main()
