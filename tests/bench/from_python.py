#!/usr/bin/python3
"""Times the Python package against Debian's NumPy on OpenBLAS, in turns and on one thread."""

import functools
import importlib
import os
import statistics
import sys
import tempfile
import time
import timeit
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from against_stock import cpu_name
from workloads import let_openblas_choose

from bindings_harness import the_wheel  # workloads has put its folder on the path

TURNS = 9


def cases(numpy: Any) -> Iterator[tuple[str, str, list[Any], int]]:
    """Each has a title, a function's name, its arguments, and the calls that make one timing."""
    normal = numpy.random.default_rng(1).standard_normal
    large = normal((1000, 70, 70)) + 1j * normal((1000, 70, 70))
    yield "1000 complex of 70 rows", "inv", [large], 1
    small = normal((100_000, 8, 8))
    yield "100,000 real of 8 rows", "solve", [small, normal((100_000, 8, 1))], 1
    for name in ("inv", "eigvalsh", "eigh", "eigvals", "eig"):
        yield "100,000 real of 8 rows", name, [small], 1
    one = normal((3, 3))
    yield "One real of 3 rows", "solve", [one, normal(3)], 5000
    for name in ("inv", "eigvalsh", "eigh", "eigvals", "eig"):
        yield "One real of 3 rows", name, [one], 5000


def seconds(function: Callable[..., object], arguments: list[Any], calls: int) -> float:
    return timeit.timeit(functools.partial(function, *arguments), number=calls) / calls


def compare(numpy: Any, linalg: Any) -> None:
    start = time.perf_counter()
    linalg.inv(numpy.eye(3))
    print(f"The first call takes {1e3 * (time.perf_counter() - start):.1f} ms.")
    print("| Matrices | Function | ebbwork, µs | NumPy, µs | Speed-up |")
    for title, name, arguments, calls in cases(numpy):
        turns = [
            [seconds(getattr(module, name), arguments, calls) for module in (linalg, numpy.linalg)]
            for _ in range(TURNS)
        ]
        ours, theirs = (1e6 * statistics.median(times) for times in zip(*turns))
        ratio = statistics.median(peer / own for own, peer in turns)
        print(f"| {title} | `{name}` | {ours:,.1f} | {theirs:,.1f} | {ratio:.2f} |", flush=True)


def main() -> None:
    print(cpu_name())
    let_openblas_choose()
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(the_wheel()).extractall(folder)
        sys.path.insert(0, folder)
        # The libraries read these as they are loaded.
        os.environ.update(XDG_STATE_HOME=folder, OMP_NUM_THREADS="1")
        numpy = importlib.import_module("numpy")
        if "libopenblas" not in Path("/proc/self/maps").read_text():
            sys.exit("NumPy does not use OpenBLAS here; see update-alternatives.")
        compare(numpy, importlib.import_module("ebbwork.linalg"))


if __name__ == "__main__":
    main()
