#!/usr/bin/env python3
"""Times the batched linear algebra.

batches    1000 complex matrices on one core, against OpenBLAS and Eigen
triangles  one large triangle on one core, against dtrsv and dtpsv
million    a million solves, generated piece by piece: the rate and the memory
stream     frames of 1000 complex matrices of 70 x 70: the sustained rate and the delay
"""

import argparse
import os
import subprocess
import tempfile

from against_stock import ROOT, cpu_name, output_of
from workloads import let_openblas_choose

PARTS = ["batches", "triangles", "million", "stream"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--gpu", type=int, help="its number in `ebbwork devices`")
    parser.add_argument("--lanes", type=int, help="of the stream: 3 on a GPU, or one for each core")
    arguments = parser.parse_args()
    cores = os.sched_getaffinity(0)
    gpu = [] if arguments.gpu is None else [str(arguments.gpu)]
    lanes = arguments.lanes or (3 if gpu else min(len(cores), 10))

    # Eigen may have been installed since the build was configured.
    output_of("cmake", ROOT / "build")
    output_of(ROOT / "scripts/build", "linalg-speed")
    print(cpu_name(), flush=True)
    let_openblas_choose()
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        for part in arguments.only or PARTS:
            os.sched_setaffinity(0, cores if gpu or part == "stream" else {max(cores)})
            subprocess.run([ROOT / "build/tests/linalg-speed", part, str(lanes), *gpu], check=True)


if __name__ == "__main__":
    main()
