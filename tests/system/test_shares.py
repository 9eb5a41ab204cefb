"""How much of a device a dispatcher takes. These run alone, as load would hide an excess."""

import pytest
from gpu_harness import Gpus
from harness import cpus_used, wait_for

pytestmark = pytest.mark.usefixtures("checked_kernels")


def await_a_commit(place):
    wait_for(lambda: any(t["fraction_done"] > 0 for t in place.tasks().values()), "a commit")


def start_working(place, threads):
    """Returns the dispatcher."""
    place.start_stub("slot", place.generate_steady("a.wu", 100), "--nthreads", threads)
    await_a_commit(place)
    return place.dispatcher()


def test_a_fraction_of_a_cpu_is_never_exceeded(place):
    assert cpus_used(start_working(place, 0.25), work_s=1) < 0.3


def test_a_throttle_is_never_exceeded(place):
    (place.state / "active.rules").write_text("setThrottle(multibeam, 10%)")
    assert cpus_used(start_working(place, 2), work_s=0.5) < 0.26


@pytest.mark.slow
def test_a_gpu_keeps_to_its_throttle_and_gives_the_same_bytes(place):
    gpus = Gpus(place, disguised=True)
    unit = place.generate_steady("a.wu", 4)
    place.ebbwork("run", unit, "-o", "cpu")
    place.ebbwork("bench", "--estimate", "--unit", unit, "--device", gpus.numbers[0], timeout=900)
    rules = place / "my.rules"
    rules.write_text(f"setGPUThrottle({gpus.numbers[0]}, 20%)")
    run = place.start("run", unit, "--rules", rules, "--threads", 0, *gpus.flags())
    await_a_commit(place)
    assert cpus_used(gpus.pid(), work_s=1.5) < 0.25
    rules.write_text("")
    assert run.wait() == 0
    assert (place / "a.result.sah").read_bytes() == (place / "cpu/a.result.sah").read_bytes()
