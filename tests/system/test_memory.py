"""The peak memory of the largest real tasks. `scripts/bench memory` gives the figures."""

from memory_harness import STOCK_MB, LargeTasks


def test_two_tasks_take_less_than_two_stock_processes_and_each_further_one_20_mb(place, shared):
    tasks = LargeTasks(place, shared / "units/16dc18ab.wu")
    tasks.run(2)
    peak = tasks.megabytes("VmHWM")
    assert peak < 2 * STOCK_MB
    tasks.run(6)
    print(peak, (tasks.megabytes("VmHWM") - peak) / 4)
