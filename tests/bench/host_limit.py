#!/usr/bin/env python3
"""Measures the least time in which the host can get a whole unit through a GPU.

The GPU is replay-gpu, which gives recorded outputs at once. The stub, the dispatcher, the spot
checks and the commits are the real ones. Exits with 1 if a unit takes over 1/60 of one core's time.
"""

import argparse
import json
import shutil
import statistics
import sys
from pathlib import Path
from typing import Any

from against_stock import ROOT, cpu_name, output_of
from workloads import unit, workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from asteroids_harness import shared_asteroids  # noqa: E402
from harness import Workplace  # noqa: E402

TARGET = 60
REPLAY = ROOT / "build/tests/replay-gpu"


def run(place: Workplace, file: Path, folder: str, *flags: object) -> Any:
    done = place.ebbwork("run", file, "-o", folder, "--json", *flags, timeout=None)
    (task,) = json.loads(done.stdout)["tasks"]
    return task


def measure(name: str, runs: int) -> float:
    app, file = "multibeam", unit(name)
    if not file.exists():
        app, file = "period_search", shared_asteroids() / f"units/{name}.in"
    with workplace() as place:
        # The dispatcher of the first run may serve the later ones too.
        place.environment["EBBWORK_RECORDING"] = str(place / "recording")
        recorder = place.spawn([REPLAY, "--record", app, file, place / "recording"])
        on_cpu = run(place, file, "cpu", "--threads", 1)
        if recorder.wait() != 0:
            sys.exit(recorder.stderr.read())
        place.use_own_copy("bin")
        shutil.copy(REPLAY, place.bin / "boinc-ebbwork-gpu")
        (number,) = (gpu["number"] for gpu in
                     json.loads(place.ebbwork("devices", "--json").stdout)["gpus"] if gpu["opencl"])
        tasks = [run(place, file, str(n), "--threads", 0, "--gpu", number) for n in range(runs)]
        for task in tasks:
            if (place / task["result"]).read_bytes() != (place / on_cpu["result"]).read_bytes():
                sys.exit(f"{name}: the result is not the CPU's")
    elapsed = statistics.median(task["elapsed_s"] for task in tasks)
    cpu = statistics.median(task["cpu_s"] for task in tasks)
    launches = statistics.median(1e6 * sum(task["gpus"][0]["kernels_s"].values()) for task in tasks)
    ratio = float(on_cpu["cpu_s"] / elapsed)
    print(f"| {name} | {on_cpu['cpu_s']:.0f} | {elapsed:.2f} | 1/{ratio:.0f} | {cpu:.2f} "
          f"| {launches:.0f} |", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", nargs="*", metavar="UNIT",
                        default=["16dc18ab", "atlas_528", "surveys_4279"])
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    output_of(ROOT / "scripts/build", "replay-gpu")
    print(cpu_name())
    print("| Unit | One core, s | Replayed, s | Share | The host's CPU time, s | Launches |")
    print("|---" * 6 + "|")
    sys.exit(min([measure(name, arguments.runs) for name in arguments.units]) < TARGET)


if __name__ == "__main__":
    main()
