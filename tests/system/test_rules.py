"""Rules at work on real tasks, with real programs."""

import os
import signal
import time

import pytest
from harness import EXAMPLE_RULES, PROGRAM, cpu_seconds, cpus_used, read_proc, wait_for
from harness import wait_for_workers, worker_threads


def expect(place, workers, throttle=100):
    """Waits for both the status and the kernel to show it. Returns the status."""

    def settled():
        for status in place.status():
            threads = len(worker_threads(status["pid"]))
            if status["rules"] and status["rules"]["throttle"]["multibeam"] == throttle:
                return status["tasks"] and threads == status["workers"] == workers and status

    return wait_for(settled, f"{workers} workers at {throttle}%")


def test_a_run_follows_a_program_and_every_edit_and_gives_the_same_bytes(place):
    unit = place.generate_steady("a.wu", 60)
    rules = place / "my.rules"
    rules.write_text(EXAMPLE_RULES)
    run = place.start("run", unit, "-o", "ruled", "--threads", 2, "--rules", "my.rules")
    pid = expect(place, workers=2)["pid"]

    program = place.start_program(PROGRAM)
    assert expect(place, workers=1, throttle=20)["rules"]["excluded_gpus"] == [0]
    assert cpus_used(pid) < 0.26
    text = place.ebbwork("status", "--state-dir", place.state).stdout
    assert f"my.rules:3: setThrottle(multibeam, low_percent) (if isRunning({PROGRAM}))" in text
    assert "0.2 of 2 CPUs" in text
    program.kill()  # and left unreaped
    expect(place, workers=2)

    rules.write_text("setThrottle(all, 10%)")
    expect(place, workers=2, throttle=10)
    assert cpus_used(pid) < 0.26
    (place / "new").write_text("setThrottle(all, 15%)\nnumthreads = granted - 1")
    (place / "new").rename(rules)
    expect(place, workers=1, throttle=15)

    rules.write_text("setThrottle(all, 140%)")
    error = wait_for(lambda: expect(place, workers=1, throttle=15)["rules"]["error"], "the error")
    assert error == f"{rules}:1:18: the throttle is 140%, expected 0% to 100%"
    assert error in place.ebbwork("status", "--state-dir", place.state).stdout
    wait_for(lambda: error in (place.state / "dispatcher.log").read_text(), "the log")

    rules.write_text("pause(); handBackAfter = 0s")
    assert expect(place, workers=0)["tasks"][0]["state"] == "paused"
    before = cpu_seconds(pid)
    time.sleep(1)
    assert cpu_seconds(pid) - before < 0.05
    rules.write_text("")
    assert "waiting: my.rules:1: pause()" in run.communicate()[1]
    assert run.returncode == 0

    place.ebbwork("run", unit)
    assert (place / "ruled/a.result.sah").read_bytes() == (place / "a.result.sah").read_bytes()
    assert (place.state / "dispatcher.log").read_text().count("multibeam starts") == 2


def test_the_rules_of_a_run_bind_no_other_and_a_paused_run_can_be_interrupted(
    place, checked_kernels
):
    unit = place.generate("a.wu")
    (place / "stop.rules").write_text("pause()")
    stopped = place.start("run", unit, "-o", "stopped", "--rules", "stop.rules")
    assert expect(place, workers=0)["tasks"][0]["cpu_s"] == 0
    place.ebbwork("run", unit)
    place.ebbwork("run", unit, "-o", "quietly", "--rules", "quiet")
    stopped.send_signal(signal.SIGINT)
    assert stopped.wait() == 130


def test_a_profile_and_a_pause_by_hand_reach_a_running_task(place):
    where = ["--state-dir", place.state]
    place.start_stub("slot", place.generate("long.wu", "large"))
    expect(place, workers=1)
    place.ebbwork("pause", "1h", *where)
    assert expect(place, workers=0)["rules"]["set_by"][0]["text"] == "ebbwork pause"
    place.ebbwork("resume", *where)
    expect(place, workers=1)
    place.ebbwork("pause", "2s", *where)
    wait_for(lambda: (place / "slot/stderr.txt").read_text().count("going on") == 2, "the end")
    place.ebbwork("rules", "use", "full-speed", *where)
    wait_for(lambda: expect(place, workers=1)["rules"]["profile"] == "full-speed", "the profile")


def test_every_thread_keeps_to_the_cores_that_the_stub_inherited(place, checked_kernels):
    allowed = os.sched_getaffinity(0)
    if len(allowed) < 2:
        pytest.skip("it takes two cores")
    mask = {max(allowed)}
    unit = place.generate_steady("a.wu", 400)
    pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, mask)}
    place.start_stub("slot", unit, "--nthreads", 2, **pinned)
    pid = expect(place, workers=2)["pid"]
    wait_for(lambda: any(task["fraction_done"] for task in place.tasks().values()), "progress")
    threads = [pid, *wait_for_workers(pid, 2)]
    assert [os.sched_getaffinity(thread) for thread in threads] == [mask] * 3


def test_a_new_dispatcher_that_finds_a_broken_file_keeps_the_last_good_rules(place):
    place.state.mkdir()
    (place.state / "active.rules").write_text("setThrottle(all, 30)")
    place.start_stub("slot", place.generate("long.wu", "large"))
    pid = expect(place, workers=1, throttle=30)["pid"]
    (place.state / "active.rules").write_text("setThrottle(all")
    wait_for(lambda: expect(place, workers=1, throttle=30)["rules"]["error"], "the error")
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: expect(place, workers=1, throttle=30)["pid"] != pid, "another dispatcher")


@pytest.mark.skipif(os.nice(0) > 5, reason="the tests run at too low a priority")
def test_an_unprivileged_dispatcher_lowers_its_priority_and_takes_it_back(public_place):
    place = public_place
    unit = place.generate("long.wu", "large")
    (place / "slot").mkdir()
    for folder in (place.folder, place / "slot"):
        os.chown(folder, 61002, 61002)
    place.start_stub("slot", unit, user=61002, group=61002, extra_groups=[])
    pid = expect(place, workers=1)["pid"]

    def priorities():
        try:
            threads = worker_threads(pid)
            return [(os.sched_getscheduler(t), os.getpriority(os.PRIO_PROCESS, t)) for t in threads]
        except ProcessLookupError:
            return []

    own = os.nice(0)
    for name, policy, nice in [
        ("normal", os.SCHED_OTHER, own),
        ("idle", os.SCHED_IDLE, 19),
        ("low", os.SCHED_OTHER, own + 10),
    ]:
        (place.state / "active.rules").write_text(f"priority = {name}")
        wait_for(lambda: priorities() == [(policy, nice)], f"{name} priority")
        if read_proc(pid, "autogroup"):
            wait_for(lambda: read_proc(pid, "autogroup").endswith(f" {max(nice, 0)}\n"), name)
