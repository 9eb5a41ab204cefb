"""What the largest real tasks take on two threads, by the resident sizes of all processes."""

from harness import memory_kib, wait_for

STOCK_MB = 96


def test_two_tasks_take_less_than_two_stock_processes_and_each_further_one_20_mb(place, shared):
    unit = shared / "units/16dc18ab.wu"
    place.ebbwork("bench", "--estimate", "--unit", unit)
    (place.state / "active.rules").write_text("numthreads = 2")

    def megabytes_with(tasks, field):
        for slot in range(len(place.stubs()), tasks):
            place.start_stub(f"slot{slot}", unit, "--task", slot)

        def under_way():
            return sum(task["fraction_done"] > 0.003 for task in place.tasks().values())

        wait_for(lambda: under_way() == tasks, "the tasks to get under way")
        return sum(memory_kib(pid, field) for pid in place.stubs() + place.dispatchers()) * 1.024e-3

    peak = megabytes_with(2, "VmHWM")
    two = megabytes_with(2, "VmRSS")
    each = (megabytes_with(6, "VmRSS") - two) / 4
    print(f"two tasks: {two:.0f} MB, at most {peak:.0f} MB; each further one {each:.1f} MB")
    assert peak < 2 * STOCK_MB
    assert each <= 20
