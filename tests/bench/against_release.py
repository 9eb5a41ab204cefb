#!/usr/bin/env python3
"""Times MultiBeam on one thread, with wisdom, against another build of ebbwork.

All times are CPU seconds. The benchmark fails unless both builds write the same bytes.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from against_stock import ROOT, SHORT_UNITS, cpu_name, time_ebbwork
from workloads import unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="the other build's bin/ebbwork")
    parser.add_argument("units", nargs="*", default=list(SHORT_UNITS), metavar="UNIT")
    parser.add_argument("--simd", default="", help="the widest, such as AVX2")
    arguments = parser.parse_args()
    if not os.access(arguments.release, os.X_OK):
        parser.error(f"{arguments.release} is not an executable")
    builds = {"release": arguments.release.resolve(), "ours": ROOT / "build/bin/ebbwork"}

    print(f"{cpu_name()}, one thread\n{'unit':18}{'release s':>11}{'ours s':>9}{'speed-up':>10}")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.units:
            theirs, ours = (
                time_ebbwork(unit(name), program, Path(scratch, build), arguments.simd)
                for build, program in builds.items()
            )
            if len({Path(scratch, b, f"{name}.result.sah").read_bytes() for b in builds}) > 1:
                sys.exit(f"the results for {name} differ")
            ratios.append(theirs / ours)
            print(f"{name:18}{theirs:11.1f}{ours:9.1f}{ratios[-1]:10.2f}", flush=True)
    print(f"{'geometric mean':38}{statistics.geometric_mean(ratios):10.2f}")


if __name__ == "__main__":
    main()
