"""Rules under the real BOINC client, whose limits must not cost a task its life."""

import json
import re
import shutil
import time

import pytest
from boinc_harness import BOINC, CLIENT, STRANGER, VOLUNTEER, Client, Project
from harness import EXAMPLE_RULES, PROGRAM, wait_for

pytestmark = pytest.mark.usefixtures("boinc")

# With the speed that the client assumes when it skips its benchmarks, this gives the shortest time
# limit that it enforces.
TIME_LIMIT_S = 125
FPOPS_BOUND = TIME_LIMIT_S * 1e9


def assert_all_valid(place, project):
    reports = project.wait_for_reports()
    place.ebbwork("run", project.units[0])
    for index in range(len(project.units)):
        assert reports[f"task_{index}"]["exit_status"] == 0
        assert project.upload(index).read_bytes() == (place / "a.result.sah").read_bytes()
    return reports


def test_a_volunteer_steers_another_users_client_and_tasks_survive_a_long_pause(public_place):
    place = public_place
    project = Project(place, [place.generate_steady("a.wu", 60)] * 2, "--fpops-bound", FPOPS_BOUND)
    client = Client(place, project)
    client.hand_to_users()
    volunteer = VOLUNTEER | {"umask": 0o077}
    client.attach(umask=0o077)
    # Only root can make the state directory. This one lets the volunteer find the data directory.
    client.attach(**volunteer)

    def use(text, user=volunteer, status=0):
        (place / "mine.rules").write_text(text)
        arguments = ["rules", "use", "mine.rules", "--boinc-dir", client.data]
        return place.ebbwork(*arguments, status=status, **user)

    def expect(workers, throttle):
        def limits():
            ruled = [s for s in place.status(**volunteer) if s["rules"] and len(s["tasks"]) == 2]
            return [(s["workers"], s["rules"]["throttle"]["multibeam"]) for s in ruled]

        wait_for(lambda: limits() == [(workers, throttle)], f"{workers} workers at {throttle}%")

    def postponed():
        run = place.ebbwork("status", "--json", "--boinc-dir", client.data, **volunteer)
        return json.loads(run.stdout)["postponed"]

    def tasks_with_progress():
        return sum(t["fraction_done"] > 0 for s in place.status(**volunteer) for t in s["tasks"])

    use(EXAMPLE_RULES)
    client.start(program=shutil.copy(BOINC, place.bin), **CLIENT)
    expect(2, 100)
    game = place.start_program(PROGRAM, **volunteer)
    expect(1, 20)
    assert "not in its group" in use("pause()", STRANGER, status=1).stderr
    game.kill()
    expect(2, 100)
    wait_for(lambda: tasks_with_progress() == 2, "work for the checkpoints to keep")

    use(f"if isRunning({PROGRAM}) then pause() endif")
    before_pause = time.monotonic()
    game = place.start_program(PROGRAM, **volunteer)
    expect(0, 100)
    paused = time.monotonic()
    # The stubs also leave for a moment before that, to stay within so short a time limit.
    rule = f"active.rules:1: pause() (if isRunning({PROGRAM}))"
    reason = f"postponed for 30 seconds: paused by {rule}"
    wait_for(lambda: reason in client.log.read_text(), "a task to hand its grant back")
    assert time.monotonic() - before_pause > 55
    wait_for(lambda: not place.stubs(), "both tasks to be gone")
    wait_for(lambda: len(postponed()) == 2, "status to show both")
    assert all(rule in task["reason"] and task["returns_in_s"] <= 30 for task in postponed())
    wait_for(lambda: client.log.read_text().count(reason) >= 4, "the tasks to look in again")
    time.sleep(max(0, paused + TIME_LIMIT_S + 10 - time.monotonic()))
    game.kill()

    for report in assert_all_valid(place, project).values():
        assert "resuming from the checkpoint" in report["stderr"]
        assert PROGRAM not in report["stderr"]


def test_tasks_outlast_the_cap_on_exits_and_a_throttle_that_would_break_their_time_limit(place):
    """The two are slow and use little CPU, so they share a client, as two projects."""
    # Even a fast CPU must not finish this at 1% while the other task makes its exits.
    unit = place.generate_steady("a.wu", 120)
    stopped = Project(place, [unit], app="stopped")
    slowed = Project(place, [unit], "--fpops-bound", FPOPS_BOUND, app="slowed")
    client = Client(place, stopped, slowed)
    client.write_preferences({"suspend_cpu_usage": 0, "disk_interval": 5})

    def rule(project, text):
        (place / "mine.rules").write_text(text)
        state_dir = client.data / "ebbwork" / project.folder_name
        place.ebbwork("rules", "use", "mine.rules", "--state-dir", state_dir)

    for project, app in ((stopped, "stopped"), (slowed, "slowed")):
        where = ["--project", project.url, "--boinc-dir", client.data]
        place.ebbwork("attach", *where, "--app-name", app)
    rule(stopped, "pause(); handBackAfter = 0s; returnAfter = 1s")
    rule(slowed, "setThrottle(all, 1%)")
    client.start()
    wait_for(place.stubs, "a task")
    start = time.monotonic()

    # Left alone, the client looks for tasks to start once a minute.
    while client.log.read_text().count("paused by") <= 105:
        assert not stopped.reports() and not slowed.reports() and time.monotonic() < start + 900
        client.command("--read_global_prefs_override")
        time.sleep(0.5)
    time.sleep(max(0, start + 1.5 * TIME_LIMIT_S - time.monotonic()))
    state = (client.data / "client_state.xml").read_text()
    assert set(re.findall(r"<flops>(\d+)", state)) == {"1000000000"}
    assert "time lost to ebbwork's limits" in client.log.read_text()

    for project in (stopped, slowed):
        rule(project, "")
    client.command("--read_global_prefs_override")
    assert_all_valid(place, stopped)
    log = client.data / "ebbwork" / slowed.folder_name / "dispatcher.log"
    reported_s = assert_all_valid(place, slowed)["task_0"]["cpu_time"]
    last_run_s = float(re.search(r"ended after (\S+) s", log.read_text())[1])
    assert reported_s > last_run_s + 0.005 * 1.5 * TIME_LIMIT_S, "the earlier runs count too"
