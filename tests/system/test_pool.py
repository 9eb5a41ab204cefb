"""Real stubs and the dispatcher that they share."""

import os
import signal
import socket
import time

import pytest
from harness import cpu_seconds, wait_for, worker_threads


@pytest.fixture
def long_unit(place):
    return place.generate("long.wu", "large")


def the_dispatcher(place, workers):
    def ready():
        pids = place.dispatchers()
        return len(pids) == 1 and len(worker_threads(pids[0])) == workers and pids[0]

    return wait_for(ready, f"one dispatcher with {workers} workers")


def test_stubs_that_start_together_share_a_dispatcher_whose_workers_follow_the_pool(
    place, long_unit
):
    stubs = [place.start_stub(f"slot{n}", long_unit, "--nthreads", n) for n in (1, 2, 3)]
    pid = the_dispatcher(place, workers=6)
    assert (place.state / "dispatcher.log").read_text().count("boinc-ebbwork") == 1

    stubs[1].terminate()
    assert the_dispatcher(place, workers=4) == pid
    stubs[2].kill()
    assert the_dispatcher(place, workers=1) == pid
    place.start_stub("slot4", long_unit, "--nthreads", 0.5)
    assert the_dispatcher(place, workers=2) == pid


def test_the_dispatcher_leaves_when_idle_and_takes_its_socket(place):
    assert place.start_stub("slot", place.generate("a.wu")).wait() == 0
    assert (place / "slot/result.sah").read_text().endswith("</result>")
    wait_for(lambda: not place.dispatchers(), "the dispatcher to leave")
    assert not list(place.state.glob("*.socket"))


def test_workers_run_at_idle_priority_and_the_serving_thread_does_not(place, long_unit):
    place.start_stub("slot", long_unit)
    pid = the_dispatcher(place, workers=1)
    (worker,) = worker_threads(pid)
    wait_for(lambda: os.sched_getscheduler(worker) == os.SCHED_IDLE, "idle priority")
    assert os.sched_getscheduler(pid) == os.sched_getscheduler(0)


def test_a_fraction_of_a_cpu_is_never_exceeded(place, long_unit):
    place.start_stub("slot", long_unit, "--nthreads", 0.25)
    pid = the_dispatcher(place, workers=1)
    start, before = time.monotonic(), cpu_seconds(pid)
    wait_for(lambda: cpu_seconds(pid) > before + 1.5, "some work")
    # The last chore's rest is still to come, and the longest takes well under a second.
    assert time.monotonic() - start > (1.5 - 1) / 0.25


def test_a_killed_dispatcher_is_replaced_and_the_result_is_the_same(place):
    unit = place.generate("a.wu", "tiny")
    place.ebbwork("run", unit)
    stub = place.start_stub("slot", unit, "--nthreads", 0.2)
    os.kill(the_dispatcher(place, workers=1), signal.SIGKILL)
    assert stub.wait() == 0
    assert "starting another" in (place / "slot/stderr.txt").read_text()
    assert (place / "slot/result.sah").read_bytes() == (place / "a.result.sah").read_bytes()


def test_a_connection_that_talks_nonsense_harms_no_task(place, long_unit):
    stub = place.start_stub("slot", long_unit)
    pid = the_dispatcher(place, workers=1)
    (path,) = place.state.glob("*.socket")
    folder = os.open(path.parent, os.O_PATH)
    with socket.socket(socket.AF_UNIX) as stranger:
        stranger.connect(f"/proc/self/fd/{folder}/{path.name}")
        stranger.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert b"protocol version" in stranger.makefile("rb").read()
    os.close(folder)
    assert the_dispatcher(place, workers=1) == pid
    assert stub.poll() is None


def test_a_state_directory_may_be_deeper_than_a_socket_address_is_long(place):
    place.state = place / ("deep" * 40) / "state"
    place.ebbwork("run", place.generate("a.wu"))
