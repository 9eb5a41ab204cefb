"""`ebbwork status`."""

import fcntl
import json
import re
import signal

from harness import wait_for


def test_with_nothing_running_it_says_so(place):
    assert place.ebbwork("status", "--state-dir", place.state).stdout == "No tasks are running.\n"


def test_it_shows_the_pool_and_each_tasks_progress_rate_time_left_and_devices(
    place, checked_kernels
):
    unit = place.generate_steady("a.wu", 400)
    place.start_stub("slot", unit, "--task", "a\x1b[2J", "--nthreads", 1.5)
    (task,) = wait_for(lambda: [t for t in place.tasks().values() if t["time_left_s"]], "a rate")
    assert 0 < task["fraction_done"] < 1 and task["cpu_s"] > 0 and task["devices"] == ["cpu"]
    assert task["time_left_s"] == (1 - task["fraction_done"]) / task["fraction_per_s"]

    lines = place.ebbwork("status", "--state-dir", place.state).stdout.splitlines()
    assert lines[:2] == [
        f"Dispatcher {place.dispatchers()[0]} in {place.state}",
        "Pool: 1.5 CPUs, 2 workers",
    ]
    assert re.fullmatch(r"  a\?\[2J +multibeam +[\d.]+ +[\d.]+ +[\d:]+ +1.5 CPUs", lines[3])


def test_watching_follows_a_task_and_does_not_keep_the_dispatcher_alive(place):
    screen = place / "screen"
    with screen.open("w") as file:
        watch = place.start("status", "--watch", "--json", "--state-dir", place.state, stdout=file)

    def task_counts():
        """Of each dispatcher in the latest sample."""
        assert watch.poll() is None
        if lines := screen.read_text().split("\n")[:-1]:
            return [len(one["tasks"]) for one in json.loads(lines[-1])["dispatchers"]]

    wait_for(lambda: task_counts() == [], "a first sample")
    stub = place.start_stub("slot", place.generate_steady("a.wu", 400), "--nthreads", 0.1)
    wait_for(lambda: task_counts() == [1], "the task to show")
    stub.terminate()
    wait_for(lambda: task_counts() == [], "the dispatcher to leave")
    watch.send_signal(signal.SIGINT)
    assert watch.wait() == 0


def test_it_lists_the_tasks_that_a_rule_has_postponed_and_when_they_return(place):
    data = place / "BOINC"
    (data / "projects/a.org").mkdir(parents=True)
    (data / "ebbwork/a.org").mkdir(parents=True)
    tasks = {"late": 600, "due": 0, "not_ours": 600, "preempted": None}
    for number, (name, delay) in enumerate(tasks.items()):
        slot = data / f"slots/{number}"
        slot.mkdir(parents=True)
        if delay is not None:
            (slot / "boinc_temporary_exit").write_text(f"{delay}\npaused by my.rules:1\n")
        if name != "not_ours":
            (slot / "ebbwork.reprieve").touch()
        with open(data / "client_state.xml", "a") as state:
            state.write(
                "<active_task>\n<project_master_url>https://a.org/</project_master_url>\n"
                f"<result_name>{name}</result_name>\n<slot>{number}</slot>\n</active_task>\n"
            )
    assert place.ebbwork("status", "--boinc-dir", data).stdout == "No tasks are running.\n"

    with open(data / "lockfile", "w") as lockfile:
        fcntl.lockf(lockfile, fcntl.LOCK_EX)
        lines = place.ebbwork("status", "--boinc-dir", data).stdout.splitlines()
    assert lines[0] == f"2 tasks are postponed in {data}/ebbwork/a.org" and len(lines) == 4
    assert re.fullmatch(r"  due +its turn +paused by my.rules:1", lines[2])
    assert re.fullmatch(r"  late +(10:00|\d:\d\d) +paused by my.rules:1", lines[3])
