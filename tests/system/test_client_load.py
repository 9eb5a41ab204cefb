"""What the real BOINC client takes for foreign load. Any other test would count as such."""

import os

import pytest
from boinc_harness import Client, Project, app_version_folder, assert_valid
from harness import wait_for

pytestmark = pytest.mark.usefixtures("boinc")


def test_deployed_by_a_project_under_default_preferences(place):
    if os.nice(0) == 19:
        pytest.skip("the client takes nothing at nice 19 for foreign load")
    # Long enough for the client to look at the load, even on the fastest CPUs.
    unit = place.generate_steady("a.wu", 400)
    project = Project(place, [unit] * 2, "--deploy", app_version_folder(place))
    client = Client(place, project)
    (client.data / "global_prefs_override.xml").unlink()
    client.start()

    # The client looks for foreign load every 10 s.
    reports = project.wait_for_reports()
    assert min(report["elapsed_time"] for report in reports.values()) > 15
    assert "CPU is busy" not in client.log.read_text()
    spinners = [place.spawn(["sh", "-c", "while :; do :; done"]) for _ in range(os.cpu_count())]
    wait_for(lambda: "CPU is busy" in client.log.read_text(), "real foreign load to count")
    for spinner in spinners:
        spinner.kill()
    assert_valid(place, project, 0)
    assert_valid(place, project, 1)
