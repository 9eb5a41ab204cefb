"""Real tasks on two threads, and the resident sizes of all their processes."""

from harness import memory_kib, wait_for

STOCK_MB = 96
FURTHER_TASK_MB = 20


class LargeTasks:
    def __init__(self, place, unit):
        self.place = place
        self.unit = unit
        place.ebbwork("bench", "--estimate", "--unit", unit)
        (place.state / "active.rules").write_text("numthreads = 2")

    def run(self, count):
        """Starts tasks until there are that many, and waits until each has done some work."""
        for slot in range(len(self.place.stubs()), count):
            self.place.start_stub(f"slot{slot}", self.unit, "--task", slot)

        def under_way():
            return sum(task["fraction_done"] > 0.003 for task in self.place.tasks().values())

        wait_for(lambda: under_way() == count, "the tasks to get under way", 1800)

    def megabytes(self, field):
        pids = [*self.place.stubs(), self.place.dispatcher()]
        return sum(memory_kib(pid, field) for pid in pids) * 1.024e-3
