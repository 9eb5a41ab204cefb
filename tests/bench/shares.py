#!/usr/bin/env python3
"""Shows each kernel family's share of a unit's time, beside its floor."""

import argparse
import tempfile

from against_stock import ROOT, cpu_name, output_of
from workloads import unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", nargs="*", default=["PG0009", "PG0395", "PG1327"], metavar="UNIT")
    arguments = parser.parse_args()
    output_of(ROOT / "scripts/build", "kernel-shares")
    print(cpu_name())
    with tempfile.TemporaryDirectory() as state:
        for file in map(unit, arguments.units):
            output_of(ROOT / "build/bin/ebbwork", "bench", "--unit", file, "--state-dir", state)
            print(output_of(ROOT / "build/tests/kernel-shares", state, file))


if __name__ == "__main__":
    main()
