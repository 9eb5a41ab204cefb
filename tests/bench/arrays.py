#!/usr/bin/env python3
"""Times the arrays against their peers on one core, and counts the copies in a chain on OpenCL."""

import argparse
import os
import tempfile

from against_stock import ROOT, cpu_name, output_of
from workloads import let_openblas_choose


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    output_of(ROOT / "scripts/build", "array-speed")
    print(cpu_name())
    let_openblas_choose()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        print(output_of(ROOT / "build/tests/array-speed"), end="")


if __name__ == "__main__":
    main()
