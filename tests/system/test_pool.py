"""Real stubs and the dispatcher that they share."""

import os
import resource
import shutil
import signal
import socket

import pytest
from harness import read_proc, wait_for, wait_for_workers, worker_threads

pytestmark = pytest.mark.usefixtures("checked_kernels")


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
    (worker,) = wait_for_workers(pid, 1)
    wait_for(lambda: os.sched_getscheduler(worker) == os.SCHED_IDLE, "idle priority")
    assert os.sched_getscheduler(pid) == os.sched_getscheduler(0)


def test_the_dispatcher_yields_to_other_sessions(place, long_unit):
    if not read_proc("self", "autogroup"):
        pytest.skip("this kernel has no autogroups")
    place.start_stub("slot", long_unit)
    assert read_proc(the_dispatcher(place, workers=1), "autogroup").endswith("nice 19\n")


def test_a_dispatcher_that_is_told_to_stop_leaves_a_checkpoint_to_go_on_from(place):
    unit = place.generate_steady("a.wu")
    place.ebbwork("run", unit)
    stub = place.start_stub("slot", unit, "--task", "a")
    wait_for(lambda: place.fraction_done("a") > 0.1, "some progress")
    os.kill(the_dispatcher(place, workers=1), signal.SIGTERM)
    assert stub.wait() == 0
    assert "starting another\nresuming from" in (place / "slot/stderr.txt").read_text()
    assert (place / "slot/result.sah").read_bytes() == (place / "a.result.sah").read_bytes()


def test_stubs_of_two_builds_work_side_by_side(place):
    unit = place.generate_steady("a.wu")
    old = place.start_stub("old", unit)
    place.use_own_copy("new_build", upgraded=True)
    new = place.start_stub("new", unit)
    wait_for(lambda: len(place.dispatchers()) == 2, "a dispatcher for each")
    assert (old.wait(), new.wait()) == (0, 0)
    assert (place / "old/result.sah").read_bytes() == (place / "new/result.sah").read_bytes()


def test_a_stub_that_is_pinned_to_a_core_does_not_pin_the_others(place, long_unit):
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("there is only one core")
    place.start_stub("pinned", long_unit, preexec_fn=lambda: os.sched_setaffinity(0, [min(cores)]))
    pinned = the_dispatcher(place, workers=1)
    place.start_stub("free", long_unit)
    (free,) = wait_for(lambda: set(place.dispatchers()) - {pinned}, "another dispatcher")
    # Its first thread visits each core in turn, while hwloc asks them their kinds.
    (worker,) = wait_for_workers(free, 1)
    assert os.sched_getaffinity(worker) == cores


def test_many_tasks_run_under_a_low_limit_on_open_files(place, checked_kernels):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (24, 80))

    unit = place.generate_steady("a.wu", 0.05)
    units = [shutil.copy(unit, place / f"{n}.wu") for n in range(20)]
    run = place.ebbwork("run", *units, "--threads", 20, preexec_fn=limit_files)
    assert "using 16 threads" in run.stderr
    assert "Too many open files" not in (place.state / "dispatcher.log").read_text()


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
    state = place / ("deep" * 40) / "state"
    place.ebbwork("run", place.generate("a.wu"), "--state-dir", state)
    assert (state / "dispatcher.log").exists()


def test_a_new_dispatcher_leaves_other_hosts_sockets_and_users_files_alone(place):
    kept = [place.state / name for name in ("0-0123456789abcdef.socket", "notes.4000000.tmp")]
    abandoned = place.state / "wisdom.json.ebbwork-4000000.tmp"
    for path in (*kept, abandoned):
        path.touch()
    place.ebbwork("run", place.generate("a.wu"))
    assert all(path.exists() for path in kept) and not abandoned.exists()
