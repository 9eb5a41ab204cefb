"""What the real BOINC client does to running tasks."""

import os
import signal

import pytest
from boinc_harness import ACCOUNT_KEY, ALWAYS_RUN, Client, Project, assert_valid
from harness import latest_checkpoint, memory_kib, read_proc, wait_for, wait_for_workers

pytestmark = pytest.mark.usefixtures("boinc")

ABORTED_VIA_GUI = 203


def running(place):
    return {name for name, task in place.tasks().items() if task["state"] == "running"}


def expect_running(place, count):
    def settled():
        statuses = place.status()
        return [s["workers"] for s in statuses] == [count] and len(running(place)) == count

    wait_for(settled, f"{count} running tasks")
    return sorted(running(place))


def expect_resumed(place, client, times):
    """A task counts as running before its worker has opened the checkpoint."""
    for task in expect_running(place, 2):
        log = client.slot_of(task) / "stderr.txt"
        wait_for(lambda: log.read_text().count("resuming from") >= times, "the task to resume")


def test_tasks_survive_all_that_a_volunteer_does_to_the_client(place):
    unit = place.generate_steady("a.wu", 140)
    project = Project(place, [unit] * 3)
    client = Client(place, project)
    # So long that only a change of this preference can bring a checkpoint.
    client.write_preferences(ALWAYS_RUN | {"disk_interval": 86400})
    client.attach()
    client.start()
    expect_running(place, 2)
    (pid,) = place.dispatchers()
    doomed = expect_running(place, 2)[0]

    # Whichever stub started the dispatcher, that one ends in this part.
    client.task(doomed, "abort")
    wait_for(lambda: doomed not in place.tasks(), "the abort")
    first, second = expect_running(place, 2)
    client.task(first, "suspend")
    wait_for_workers(pid, 1)
    assert expect_running(place, 1) == [second]
    # A suspended task stands still, so the client has to come to the same figure.
    done = place.tasks()[first]["fraction_done"]
    wait_for(lambda: abs(client.fractions_done()[first] - done) < 0.005, "the client to know")
    client.task(first, "resume")
    expect_running(place, 2)

    client.change_preferences(max_ncpus_pct=50, disk_interval=1)
    (task,) = expect_running(place, 1)
    slot = client.slot_of(task)
    saved = wait_for(lambda: latest_checkpoint(slot), "a checkpoint")
    wait_for(lambda: latest_checkpoint(slot) not in (None, saved), "the next checkpoint")
    client.change_preferences(max_ncpus_pct=100, disk_interval=1)
    for task in expect_running(place, 2):
        wait_for(lambda: place.fraction_done(task), "work for a checkpoint to keep")

    client.quit()
    assert not place.stubs()
    client.start()
    expect_resumed(place, client, 1)
    assert place.dispatchers() == [pid], "the dispatcher outlives the stubs that started it"

    # The BOINC API takes a client that has not been reaped for a living one. The stubs know better.
    client.process.kill()
    wait_for(lambda: not place.stubs(), "the stubs to notice")
    client.process.wait()
    client.start()
    expect_resumed(place, client, 2)
    os.kill(place.dispatchers()[0], signal.SIGKILL)

    reports = project.wait_for_reports()
    assert reports.pop(doomed)["exit_status"] == ABORTED_VIA_GUI
    for name, report in reports.items():
        assert report["stderr"].count("resuming from the checkpoint") >= 2
        assert_valid(place, project, int(name[-1]))


def test_a_multi_threaded_task_keeps_within_its_memory_bound(place):
    bound = 64 << 20
    project = Project(place, [place.generate("a.wu", "small")], "--memory-bound", bound)
    client = Client(place, project, cpus=16)
    client.attach("--threads", 16)
    client.start()
    wait_for(lambda: place.fraction_done("task_0") > 0.2, "progress")
    (status,) = place.status()
    assert status["pool_cpus"] == 16 and 1 < status["workers"] < 16
    wait_for(lambda: not place.tasks(), "the task to end")
    peak = memory_kib(status["pid"], "VmHWM") << 10
    print(f"{status['workers']} workers took {peak / 2**20:.0f} MiB")
    assert peak <= bound
    assert project.wait_for_reports()["task_0"]["plan_class"] == "mt"
    assert_valid(place, project, 0)


def test_a_task_that_cannot_fit_its_memory_bound_says_so(place):
    project = Project(place, [place.generate("a.wu", "small")], "--memory-bound", 16 << 20)
    client = Client(place, project)
    client.attach()
    client.start()
    report = project.wait_for_reports()["task_0"]
    assert report["exit_status"] == 1
    assert "its rsc_memory_bound is 16 MiB" in report["stderr"]


OTHER_APP = """<app_info>
<app><name>spinner</name></app>
<file_info><name>spinner</name><executable/></file_info>
<app_version>
<app_name>spinner</app_name><version_num>100</version_num><api_version>7.20.5</api_version>
<file_ref><file_name>spinner</file_name><main_program/></file_ref>
</app_version>
</app_info>
"""


def test_another_projects_cpu_is_left_alone(place):
    unit = place.generate_steady("a.wu", 40)
    ours = Project(place, [unit] * 3)
    theirs = Project(place, [unit], app="spinner")
    client = Client(place, ours, theirs)
    client.attach()
    folder = client.data / "projects" / theirs.folder_name
    folder.mkdir()
    (folder / "app_info.xml").write_text(OTHER_APP)
    script = f"#!/bin/sh\necho $$ >{place.folder}/spinner\nwhile :; do :; done\n"
    (folder / "spinner").write_text(script)
    (folder / "spinner").chmod(0o755)
    # The client meets our project second, so that the other has its CPU first.
    (client.data / f"account_{ours.folder_name}.xml").unlink()
    client.start()
    wait_for((place / "spinner").exists, "the other project's task")
    client.command("--project_attach", ours.url, ACCOUNT_KEY)

    workers_beside_spinner = []

    def watch():
        before = len(place.stubs())
        workers = sum(status["workers"] for status in place.status())
        assert workers <= max(before, len(place.stubs()))
        if len(place.stubs()) == 1:
            workers_beside_spinner.append(workers)
        return len(ours.reports()) == 3

    wait_for(watch, "all reports", 900)
    assert "spinner" in read_proc((place / "spinner").read_text().strip(), "cmdline")
    assert workers_beside_spinner.count(1) > 20
    assert_valid(place, ours, 2)


def test_the_client_keeps_the_volunteers_own_version_of_the_app(place):
    project = Project(place, [place.generate("a.wu")], app="unwanted")
    client = Client(place, project)
    folder = client.data / "projects" / project.folder_name
    folder.mkdir(parents=True)
    (folder / "app_info.xml").write_text(OTHER_APP)
    (folder / "spinner").write_text("#!/bin/sh\n")
    client.attach("--app-name", "spinner", "--version-num", 200)
    for starts in (1, 2):
        client.start()
        wait_for(lambda: client.log.read_text().count("Initialization comp") == starts, "a start")
        client.quit()
    assert (folder / "spinner").exists()
    state = (client.data / "client_state.xml").read_text()
    assert state.count("<app_version>") == 2
    assert "unparsed_xml" in client.log.read_text().partition("log flags:")[2].splitlines()[0]
    assert "[unparsed_xml] APP" not in client.log.read_text()


def test_attaching_a_new_build_leaves_running_tasks_alone(place):
    unit = place.generate_steady("a.wu", 40)
    project = Project(place, [unit] * 2)
    client = Client(place, project)
    client.write_preferences({"suspend_cpu_usage": 0, "max_ncpus_pct": 50})
    client.attach()
    client.start()
    expect_running(place, 1)
    place.use_own_copy("new_build", upgraded=True)
    assert "discard" not in client.attach().stdout
    client.change_preferences(max_ncpus_pct=100)
    wait_for(lambda: [s["workers"] for s in place.status()] == [1, 1], "a dispatcher for each")
    project.wait_for_reports()
    assert_valid(place, project, 0)
    assert_valid(place, project, 1)
