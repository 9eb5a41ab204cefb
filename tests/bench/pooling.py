#!/usr/bin/env python3
"""Runs one mixed queue with a dispatcher for each task, and with one pool.

It really runs on two cores, and is simulated for a big host. The arrangements:
  separate   a dispatcher for each task, with one core or one device, as classic apps behave
  granted    one dispatcher, to which each task brings its own core or device, as under BOINC
  shared     one dispatcher whose running tasks share everything, as in `ebbwork run`
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from against_stock import ROOT, cpu_name, output_of
from chart import bar_chart
from workloads import copy_of_state, settle_plans, shortened, workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from gpu_harness import Gpus  # noqa: E402
from harness import Workplace, read_proc, shared_multibeam, wait_for  # noqa: E402

ARRANGEMENTS = ("separate", "granted", "shared")
MIX = ("PG0009", "PG1327", "PG0395")
LOSS_FROM_S, LOSS_UNTIL_S = 1.5, 11.5


@dataclass
class Scenario:
    """The second core, or the device, may be lost for a while: to a pool by `rule`."""

    name: str
    tasks: int
    chirp_share: float = 0.1
    rule: str = ""
    on_device: bool = False


@dataclass
class Outcome:
    scenario: str
    arrangement: str
    tasks_per_hour: float
    first_result_s: float
    idle_share: float
    memory_mib: float

    def row(self) -> str:
        figures = f"{self.tasks_per_hour:12.0f}{self.first_result_s:16.1f}{self.idle_share:8.0%}"
        return f"{self.scenario:14}{self.arrangement:10}{figures}{self.memory_mib:8.0f}"


def idle_s(cores: list[int]) -> float:
    lines = {line.split()[0]: line.split() for line in Path("/proc/stat").read_text().splitlines()}
    ticks = sum(int(field) for core in cores for field in lines[f"cpu{core}"][4:6])
    return ticks / os.sysconf("SC_CLK_TCK")


def memory_mib(place: Workplace) -> float:
    """Proportional set sizes, so that a library or a unit that processes share counts once."""
    texts = (read_proc(pid, "smaps_rollup") for pid in place.processes())
    return sum(int(kib) for text in texts for kib in re.findall(r"\nPss: +(\d+)", text)) / 1024


class Client:
    """Keeps a task in each of two slots, or hands the whole queue to one run."""

    def __init__(self, place: Workplace, arrangement: str, units: list[Path], gpu: list[str]):
        self.place = place
        self.results = place / arrangement
        self.states = [copy_of_state(place, f"{arrangement}-{slot}") for slot in (0, 1)]
        self.slots = [["--threads", "1"], ["--threads", "0", *gpu] if gpu else ["--threads", "1"]]
        self.waiting = [[unit] for unit in units]
        if arrangement != "separate":
            self.states[1] = self.states[0]
        if arrangement == "shared":
            self.slots, self.waiting = [["--threads", "1" if gpu else "2", *gpu]], [units]
        self.running: dict[int, subprocess.Popen[str]] = {}
        self.suspended = False

    def tend(self) -> bool:
        """Returns whether any work is left."""
        for slot, grant in enumerate(self.slots):
            if slot in self.running and self.running[slot].poll() is not None:
                if (ended := self.running.pop(slot)).returncode != 0:
                    sys.exit(ended.communicate()[1])
            if slot not in self.running and self.waiting:
                flags = [*grant, "-o", self.results, "--state-dir", self.states[slot], "--json"]
                self.running[slot] = self.place.start("run", *self.waiting.pop(0), *flags)
        # A core with nothing new to start takes up a suspended task.
        if self.suspended and self.slots[0] == self.slots[1] and 0 not in self.running:
            self.limit("")
        return bool(self.running)

    def limit(self, rule: str) -> None:
        self.suspended = bool(rule) and self.states[0] != self.states[1]
        (self.states[1] / "active.rules").write_text("pause()" if self.suspended else rule)


def run_queue(client: Client, scenario: Scenario, cores: list[int]) -> Outcome:
    changes = [(LOSS_FROM_S, scenario.rule), (LOSS_UNTIL_S, "")] if scenario.rule else []
    start, idle_before = time.monotonic(), idle_s(cores)
    first_result_s = peak_mib = next_look_s = 0.0
    while client.tend():
        elapsed_s = time.monotonic() - start
        if changes and elapsed_s >= changes[0][0]:
            client.limit(changes.pop(0)[1])
        if not first_result_s and any(client.results.glob("*.result.sah")):
            first_result_s = elapsed_s
        if elapsed_s >= next_look_s:
            peak_mib, next_look_s = max(peak_mib, memory_mib(client.place)), elapsed_s + 1
        time.sleep(0.05)
    elapsed_s = time.monotonic() - start
    lost_s = max(min(elapsed_s, LOSS_UNTIL_S) - LOSS_FROM_S, 0) if scenario.rule else 0
    idle = max(idle_s(cores) - idle_before - lost_s, 0) / (2 * elapsed_s - lost_s)
    rate = scenario.tasks * 3600 / elapsed_s
    return Outcome(scenario.name, client.results.name, rate, first_result_s, idle, peak_mib)


def really(scenario: Scenario, cores: list[int]) -> list[Outcome]:
    """Each arrangement starts with the same wisdom and compiled kernels, and plans no more."""
    with workplace() as place:
        names = (MIX[i % len(MIX)] for i in range(scenario.tasks))
        units = [
            shortened(name, scenario.chirp_share, place / f"{i}-{name}.wu")
            for i, name in enumerate(names)
        ]
        inputs = [word for unit in units[: len(MIX)] for word in ("--unit", unit)]
        place.ebbwork("bench", "--quick", *inputs, timeout=None)
        gpu = [str(word) for word in Gpus(place).flags()] if scenario.on_device else []
        if gpu:
            place.environment["POCL_MAX_PTHREAD_COUNT"] = "1"
            place.ebbwork("bench", "--estimate", "--device", gpu[1], *inputs, timeout=None)
            scenario.rule = f"excludeGPU({gpu[1]})"
        settle_plans(place.state)
        outcomes = []
        for arrangement in ARRANGEMENTS:
            outcomes.append(run_queue(Client(place, arrangement, units, gpu), scenario, cores))
            print(outcomes[-1].row(), flush=True)
            wait_for(lambda: not place.dispatchers(), "the dispatchers to end")
        return outcomes


def simulated() -> list[Outcome]:
    output_of(ROOT / "scripts/build", "simulate-pooling")
    _, *rows = csv.reader(output_of(ROOT / "build/tests/simulate-pooling").splitlines())
    outcomes = [Outcome(row[0], row[1], *map(float, row[2:])) for row in rows]
    print("\n".join(outcome.row() for outcome in outcomes))
    return outcomes


def gains(outcomes: list[Outcome]) -> dict[str, list[float]]:
    rates: dict[str, list[float]] = {}
    for outcome in outcomes:
        rates.setdefault(outcome.scenario, []).append(outcome.tasks_per_hour)
    return {name: [rate / each[0] for rate in each] for name, each in rates.items()}


def main() -> None:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    chart = parser.parse_args().chart
    cores = sorted(os.sched_getaffinity(0))[:2]
    if not shared_multibeam().is_dir() or len(cores) < 2:
        sys.exit(f"this needs two cores, and the real work units at {shared_multibeam()}")
    os.sched_setaffinity(0, cores)

    heading = f"{'':24}{'tasks/hour':>12}{'first result s':>16}{'idle':>8}{'MiB':>8}"
    print(f"Real runs on two cores of {cpu_name()}. The GPU is PoCL on one of them.\n{heading}")
    scenarios = [
        Scenario("long queue", 12),
        Scenario("tail", 3),
        Scenario("fewer cores", 3, rule="numthreads = 1"),
        Scenario("GPU excluded", 6, chirp_share=0.01, on_device=True),
    ]
    real = [outcome for scenario in scenarios for outcome in really(scenario, cores)]
    print(f"\nSimulated: 64 cores and two made-up GPUs\n{heading}")
    panels = {
        "Real runs: two cores, with PoCL as the GPU": gains(real),
        "Simulated: 64 cores and two made-up GPUs": gains(simulated()),
    }
    if chart:
        title = "Tasks an hour, as a multiple of separate dispatchers'"
        chart.write_text(bar_chart(title, ARRANGEMENTS, panels))


if __name__ == "__main__":
    main()
