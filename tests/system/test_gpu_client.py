"""GPU tasks under the real BOINC client, which takes PoCL's two devices for GPUs."""

import pytest
from asteroids_harness import FILE_NAMES, all_cases, expect_faithful
from boinc_harness import Client, Project
from gpu_harness import Gpus
from harness import wait_for

pytestmark = pytest.mark.usefixtures("boinc")

HALF_A_GPU = """<app_config><app>
<name>multibeam</name>
<gpu_versions><gpu_usage>0.5</gpu_usage><cpu_usage>0.1</cpu_usage></gpu_versions>
</app></app_config>
"""


def start_client(place, project, gpus, threads):
    """The first of the devices is kept from the project."""
    client = Client(place, project, cpus=1)
    config = client.data / "cc_config.xml"
    exclusion = f"<exclude_gpu><url>{project.url}</url><device_num>0</device_num></exclude_gpu>"
    config.write_text(config.read_text().replace("<no_gpus>1</no_gpus>", exclusion))
    client.attach("--threads", threads, "--gpu", gpus.numbers[0])
    (client.data / "projects" / project.folder_name / "app_config.xml").write_text(HALF_A_GPU)
    client.start()
    return client


def test_a_cpu_task_and_two_that_share_a_gpu_run_together(place):
    gpus = Gpus(place, 2, disguised=True)
    # The project deals its tasks out to the two versions in turn.
    units = [place.generate_steady(f"{n}.wu", 10 + n) for n in range(4)]
    project = Project(place, units)
    start_client(place, project, gpus, threads=1)
    on_gpu = [f"gpu {gpus.numbers[1]}"]

    def devices():
        return sorted(task["devices"] for task in place.tasks().values())

    wait_for(lambda: devices() == [["cpu"], on_gpu, on_gpu], "all three to run")
    (status,) = place.status()
    assert (status["workers"], len(status["gpus"])) == (1, 1)
    reports = project.wait_for_reports(1800)
    assert gpus.opened() == {1}

    place.ebbwork("run", *units, "--state-dir", place / "offline", timeout=600)
    for n, (_, report) in enumerate(sorted(reports.items())):
        assert (report["exit_status"], report["message"]) == (0, "")
        assert project.upload(n).read_bytes() == (place / f"{n}.result.sah").read_bytes()


def test_a_task_whose_gpu_keeps_failing_exits_for_a_while_and_finishes_later(place):
    gpus = Gpus(place, 2, disguised=True)
    gpus.set_fault(1, "memory")
    project = Project(place, [place.generate("a.wu")])
    client = start_client(place, project, gpus, threads=0)
    wait_for(lambda: "the device is out of memory" in client.log.read_text(), "the reason")
    wait_for(lambda: not place.stubs() and not place.dispatchers(), "the task to exit")
    gpus.mend(1)
    # It would stay away for five minutes.
    client.quit()
    client.start()
    (report,) = project.wait_for_reports(900).values()
    assert report["exit_status"] == 0


def test_every_case_of_the_period_search_is_faithful_on_the_gpu(place, asteroids):
    gpus = Gpus(place, disguised=True)
    del place.environment["POCL_MAX_PTHREAD_COUNT"]
    project = Project(place, all_cases(), *FILE_NAMES, app="period_search")
    client = Client(place, project, cpus=1)
    config = client.data / "cc_config.xml"
    config.write_text(config.read_text().replace("<no_gpus>1</no_gpus>", ""))
    client.attach("--app", "period_search", "--threads", 0, "--gpu", gpus.numbers[0])
    client.start()
    reports = project.wait_for_reports(3000)
    assert gpus.opened() == {0}
    for n, case in enumerate(all_cases()):
        report = reports[f"task_{n}"]
        assert (report["exit_status"], report["message"]) == (0, "")
        expect_faithful(case, project.upload(n))
