"""How much of a CPU a dispatcher takes. These run alone, since load would hide an excess."""

import pytest
from harness import cpus_used, wait_for

pytestmark = pytest.mark.usefixtures("checked_kernels")


def start_working(place, threads):
    """Returns the dispatcher."""
    place.start_stub("slot", place.generate_steady("a.wu", 100), "--nthreads", threads)
    wait_for(lambda: any(t["fraction_done"] > 0 for t in place.tasks().values()), "a commit")
    return place.dispatcher()


def test_a_fraction_of_a_cpu_is_never_exceeded(place):
    assert cpus_used(start_working(place, 0.25), work_s=1) < 0.3


def test_a_throttle_is_never_exceeded(place):
    (place.state / "active.rules").write_text("setThrottle(multibeam, 10%)")
    assert cpus_used(start_working(place, 2), work_s=0.5) < 0.26
