"""The period search through OpenCL."""

import json
import time
from xml.etree import ElementTree

import pytest
from asteroids_harness import URL, all_cases, expect_faithful, generate
from gpu_harness import Gpus
from harness import wait_for

# A core is so much faster than PoCL that it would otherwise leave the device next to nothing.
SLOW_CPU = "setThrottle(period_search, 15%)\nsetGPUThrottle(all, 100%)\n"


def run(place, *arguments):
    done = place.ebbwork("run", *arguments, "--json", timeout=3600)
    return json.loads(done.stdout)["tasks"]


def gpu_slices(task):
    return sum(gpu["slices"] for gpu in task["gpus"])


def test_pocl_finds_what_the_cpu_finds(place):
    gpus = Gpus(place)
    unit = generate(place, "a.in")
    (on_cpu,) = run(place, unit, "-o", "cpu")
    (task,) = run(place, unit, "--threads", 0, *gpus.flags())
    assert task["cpu_slices"] == 0 and "differentiate_points" in task["gpus"][0]["kernels_s"]
    place.ebbwork("compare", on_cpu["result"], task["result"])
    assert gpus.faults() == []


def attach(place, *flags):
    folder = place / "BOINC/projects/asteroidsathome.net_boinc"
    folder.mkdir(parents=True, exist_ok=True)
    said = place.ebbwork("attach", "--project", URL, "--boinc-dir", place / "BOINC", *flags).stdout
    return " ".join(said.split()), ElementTree.parse(folder / "app_info.xml").findall("app_version")


def test_attach_adds_a_version_and_warns_of_a_gpu_that_is_slower_than_the_cpu(place):
    Gpus(place, disguised=True)
    said, versions = attach(place, "--gpu", "intel")
    assert [one.findtext("plan_class") or "" for one in versions] == ["", "opencl_intel_gpu"]
    assert {one.findtext("version_num") for one in versions} == {"10222"}
    assert "is slow in double precision, which period_search needs" in said

    assert "shows no GPU for the version opencl_ati" in attach(place, "--gpu", "amd")[0]
    assert "double precision" not in attach(place, "--threads", 1)[0]
    place.environment["EBBWORK_TEST_UNITS"] = "1000000"
    assert "double precision" not in attach(place, "--gpu", "intel")[0]
    place.environment["EBBWORK_TEST_NO_DOUBLES"] = "1"
    assert "so it cannot run period_search" in attach(place, "--gpu", "intel")[0]


@pytest.mark.slow
@pytest.mark.parametrize("threads", [0, 1], ids=["alone", "beside_the_cpu"])
def test_every_case_is_faithful(place, asteroids, threads):
    gpus = Gpus(place)
    (place / "my.rules").write_text(SLOW_CPU)
    for case in all_cases():
        (task,) = run(place, case, "--threads", threads, *gpus.flags(), "--rules", "my.rules")
        expect_faithful(case, place / task["result"])
        assert (task["cpu_slices"] > 0) == (threads > 0)
        # A short case can be over before its kernels are compiled.
        assert gpu_slices(task) > 0 or (threads > 0 and not case.name.startswith("long"))
    assert gpus.faults() == []


@pytest.mark.slow
def test_every_case_is_faithful_while_the_gpu_is_excluded_and_included(place, asteroids):
    gpus = Gpus(place)
    rules = place / "my.rules"
    rules.write_text(SLOW_CPU)
    flags = ["--threads", 1, *gpus.flags(), "--rules", rules, "--json"]
    with open(place / "tasks.json", "w") as output:
        process = place.start("run", *all_cases(), *flags, stdout=output)

    def await_gpu(working):
        wait_for(lambda: process.poll() is not None or bool(gpus.status().get("pid")) == working,
                 "the rule to take effect")

    exclusions = 0
    while process.poll() is None:
        await_gpu(working=True)
        time.sleep(5)
        rules.write_text(f"{SLOW_CPU}excludeGPU({gpus.numbers[0]})")
        await_gpu(working=False)
        rules.write_text(SLOW_CPU)
        exclusions += 1
    assert process.returncode == 0 and exclusions > 1
    tasks = json.loads((place / "tasks.json").read_text())["tasks"]
    for case, task in zip(all_cases(), tasks, strict=True):
        expect_faithful(case, place / task["result"])
    assert any(task["cpu_slices"] > 0 and gpu_slices(task) > 0 for task in tasks)
    assert gpus.faults() == []


@pytest.mark.slow
def test_a_gpu_with_wrong_derivatives_is_caught_and_spoils_nothing(place):
    gpus = Gpus(place, disguised=True)
    unit = generate(place, "a.in")
    (right,) = run(place, unit, "-o", "right", "--threads", 0, *gpus.flags())
    wait_for(lambda: not place.dispatchers(), "the dispatcher to leave")
    gpus.set_fault(0, "skip")
    process = place.start("run", unit, "--threads", 0, *gpus.flags())
    wait_for(lambda: any("fails a spot check" in fault for fault in gpus.faults()), "the catch")
    gpus.mend(0)
    assert process.wait() == 0
    assert (place / "a.result.txt").read_text() == (place / right["result"]).read_text()
