"""The memory of the largest real tasks. `scripts/bench memory` measures it while they work."""

from harness import wait_for, worker_threads
from memory_harness import FURTHER_TASK_MB, STOCK_MB, LargeTasks


def megabytes_at_rest(tasks):
    """What the workers hold depends on the moment, so a pause ends them first."""
    place = tasks.place
    place.ebbwork("pause", "--state-dir", place.state)
    dispatcher = place.dispatcher()
    wait_for(lambda: not worker_threads(dispatcher), "the workers to go")
    megabytes = tasks.megabytes("VmRSS")
    place.ebbwork("resume", "--state-dir", place.state)
    return megabytes


def test_two_tasks_take_less_than_two_stock_processes_and_each_further_one_20_mb(place, shared):
    tasks = LargeTasks(place, shared / "units/16dc18ab.wu")
    tasks.run(2)
    assert tasks.megabytes("VmHWM") < 2 * STOCK_MB
    two = megabytes_at_rest(tasks)
    tasks.run(6)
    each = (megabytes_at_rest(tasks) - two) / 4
    print(f"each further task takes {each:.1f} MB")
    assert each <= FURTHER_TASK_MB
