#!/usr/bin/env python3
"""Measures what the largest real tasks take on two threads. Exits with 1 if a further one takes
more than its target."""

import sys
from pathlib import Path

from workloads import unit, workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from against_stock import cpu_name  # noqa: E402
from memory_harness import FURTHER_TASK_MB, STOCK_MB, LargeTasks  # noqa: E402


def main() -> None:
    if not unit("16dc18ab").exists():
        sys.exit(f"no real work unit at {unit('16dc18ab')}")
    with workplace() as place:
        tasks = LargeTasks(place, unit("16dc18ab"))
        tasks.run(2)
        two, peak = tasks.megabytes("VmRSS"), tasks.megabytes("VmHWM")
        tasks.run(6)
        each = (tasks.megabytes("VmRSS") - two) / 4
    print(f"{cpu_name()}, resident memory of the stubs and the dispatcher")
    print(f"two tasks: {two:.0f} MB, and {peak:.0f} MB at the peak,", end=" ")
    print(f"which is {peak / (2 * STOCK_MB):.2f} times two stock processes")
    print(f"each further task: {each:.1f} MB, against a target of {FURTHER_TASK_MB} MB")
    sys.exit(each > FURTHER_TASK_MB)


if __name__ == "__main__":
    main()
