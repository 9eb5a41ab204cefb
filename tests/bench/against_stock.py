#!/usr/bin/env python3
"""Times ebbwork on one thread against the stock SETI@home application.

Stock's time is its published number of yardsticks, a fixed FFTW workload, times what one yardstick
takes on this machine in this run. Allow about 20% for that estimate.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
STOCK_YARDSTICKS = {"PG0009": 5800, "PG0395": 6800, "PG0444": 6400, "PG1327": 5300}


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def cpu_name() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else "an unnamed CPU"


def run_unit(unit: Path, ebbwork: Path, folder: Path) -> Any:
    """The task's record from `ebbwork run --json`. A wrong result ends the benchmark."""
    options = ["--threads", 1, "--json", "-o", folder, "--state-dir", folder / "state"]
    (task,) = json.loads(output_of(ebbwork, "run", unit, *options))["tasks"]
    output_of(ebbwork, "compare", unit.with_suffix(".result.sah"), task["result"])
    return task


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", nargs="*", default=list(STOCK_YARDSTICKS), metavar="UNIT")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--ebbwork", type=Path, default=ROOT / "build/bin/ebbwork")
    arguments = parser.parse_args()
    data = arguments.shared / "multibeam"
    if not data.is_dir():
        parser.error(f"no real work units at {data}")
    if not set(arguments.units) <= set(STOCK_YARDSTICKS):
        parser.error(f"stock's time is known only for {', '.join(STOCK_YARDSTICKS)}")

    print(f"{cpu_name()}, one thread")
    print(f"{'unit':8}{'yardstick s':>13}{'stock s':>9}{'ebbwork s':>11}{'speed-up':>10}")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        yardstick = Path(scratch) / "yardstick"
        output_of("c++", "-O2", data / "yardstick.cpp", "-o", yardstick, "-lfftw3f")
        after = float(output_of(yardstick))
        for name in arguments.units:
            task = run_unit(data / f"units/{name}.wu", arguments.ebbwork, Path(scratch))
            ours = task["elapsed_s"]
            before, after = after, float(output_of(yardstick))
            # The faster of the two is the one that favours stock.
            unit_s = min(before, after)
            stock = STOCK_YARDSTICKS[name] * unit_s
            ratios.append(stock / ours)
            print(f"{name:8}{unit_s:13.4f}{stock:9.0f}{ours:11.1f}{ratios[-1]:10.1f}", flush=True)
    print(f"geometric mean {math.prod(ratios) ** (1 / len(ratios)):.1f}")


if __name__ == "__main__":
    main()
