"""The period search under the real BOINC client, served as Asteroids@home names it."""

import os
import signal

import pytest
from asteroids_harness import FILE_NAMES, checkers_verdict
from boinc_harness import ALWAYS_RUN, Client, Project
from harness import latest_checkpoint, wait_for

pytestmark = pytest.mark.usefixtures("boinc")

# As volunteers write it for the project's own app. Its command line replaces that of attach.
APP_CONFIG = """<app_config>
  <app><name>period_search</name><max_concurrent>2</max_concurrent></app>
  <app_version>
    <app_name>period_search</app_name>
    <cmdline>--optimization 5</cmdline>
  </app_version>
</app_config>
"""


def start_client(place, cases):
    project = Project(place, cases, *FILE_NAMES, app="period_search")
    client = Client(place, project)
    client.write_preferences(ALWAYS_RUN | {"disk_interval": 1})
    folder = client.data / "projects" / project.folder_name
    folder.mkdir(parents=True)
    (folder / "app_config.xml").write_text(APP_CONFIG)
    client.attach("--app", "period_search")
    return project, client


def use_throttle(place, client, percent):
    (place / "my.rules").write_text(f"setThrottle(period_search, {percent}%)")
    place.ebbwork("rules", "use", "my.rules", "--boinc-dir", client.data)


def test_tasks_are_faithful_after_a_suspend_a_restart_and_a_killed_dispatcher(place, asteroids):
    cases = [asteroids / f"cases/{name}.in" for name in ("long_atlas", "long_sparse")]
    project, client = start_client(place, cases)
    # So that even a fast machine has work left for each of the three.
    use_throttle(place, client, 10)
    client.start()

    def await_new_checkpoints():
        for task in ("task_0", "task_1"):
            before = wait_for(lambda: place.fraction_done(task), "progress")
            wait_for(lambda: place.fraction_done(task) > before, "more progress")
            saved = latest_checkpoint(client.slot_of(task))
            wait_for(lambda: latest_checkpoint(client.slot_of(task)) not in (None, saved), "a save")

    await_new_checkpoints()
    client.task("task_0", "suspend")
    wait_for(lambda: place.tasks().get("task_0", {}).get("state") != "running", "the suspension")
    client.task("task_0", "resume")
    await_new_checkpoints()
    client.quit()
    client.start()
    await_new_checkpoints()
    os.kill(place.dispatcher(), signal.SIGKILL)
    await_new_checkpoints()
    use_throttle(place, client, 100)

    for index, (_, report) in enumerate(sorted(project.wait_for_reports().items())):
        assert (report["exit_status"], report["message"]) == (0, "")
        assert report["stderr"].count("resuming from the checkpoint") >= 2
        assert "unknown option" not in report["stderr"]
        verdict = checkers_verdict(cases[index].with_suffix(".out"), project.upload(index))
        assert verdict == (0, "faithful")
