"""Whole tasks under the real BOINC client."""

import pytest
from boinc_harness import ACCOUNT_KEY, Client, Project, app_version_folder, assert_valid
from harness import wait_for

pytestmark = pytest.mark.usefixtures("boinc")


def test_four_units_run_two_at_a_time_on_one_dispatcher(place):
    units = [place.generate_steady(f"{n}.wu", 10 + n) for n in range(4)]
    project = Project(place, units, app="setiathome_v8")
    client = Client(place, project)
    client.attach("--app-name", "setiathome_v8")
    # The first task is held back until the second has joined it.
    (place / "slow.rules").write_text("setThrottle(all, 1%)")
    place.ebbwork("rules", "use", "slow.rules", "--boinc-dir", client.data)
    client.start()

    seen = []

    def watch():
        seen.extend(place.status())
        return seen

    wait_for(lambda: any(len(one["tasks"]) == one["workers"] == 2 for one in watch()), "two tasks")
    place.ebbwork("rules", "use", "default", "--boinc-dir", client.data)
    wait_for(lambda: watch() and len(project.reports()) == len(units), "all reports")
    place.ebbwork("run", *units, "--state-dir", place / "offline")
    assert max(len(status["tasks"]) for status in seen) == 2
    assert max(status["workers"] for status in seen) == 2
    assert {status["state_dir"] for status in seen} == {
        f"{client.data}/ebbwork/{project.folder_name}"
    }
    for n, (_, report) in enumerate(sorted(project.reports().items())):
        assert (report["exit_status"], report["message"]) == (0, "")
        assert report["cpu_time"] > 0.2
        assert project.upload(n).read_bytes() == (place / f"{n}.result.sah").read_bytes()

    client.quit()
    wait_for(lambda: not place.stubs() and not place.dispatchers(), "every process to end")
    ours = [client.data / f"ebbwork/{project.folder_name}/dispatcher.log", project.log, client.log]
    assert not any(ACCOUNT_KEY in path.read_text() for path in ours)


def test_a_project_deploys_it_and_validates_its_result(place, checked_kernels):
    project = Project(place, [place.generate("a.wu")], "--deploy", app_version_folder(place))
    Client(place, project).start()
    project.wait_for_reports()
    assert_valid(place, project, 0)
