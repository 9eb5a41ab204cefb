"""The command that tests a GPU and writes a report."""

import json
import signal
import time

import pytest
from gpu_harness import Gpus
from harness import faketime_library, wait_for


def test_without_a_driver_it_says_why(place):
    (place / "none").mkdir()
    place.environment["OCL_ICD_VENDORS"] = str(place / "none")
    assert "no driver is installed" in place.ebbwork("check-gpu", status=1).stderr
    assert "--gpu" in place.ebbwork("check-gpu", "--gpu", "first", status=2).stderr
    assert not (place / "ebbwork-gpu-report.txt").exists()


def test_a_report_that_could_not_be_written_is_refused_at_once(place):
    gpus = Gpus(place, disguised=True)
    assert "cannot write there" in place.ebbwork("check-gpu", "-o", "no/a.txt", status=2).stderr
    assert gpus.opened() == set()


def test_ctrl_c_ends_it_and_a_second_one_is_refused_meanwhile(place):
    gpus = Gpus(place, disguised=True)
    process = place.start("check-gpu")
    wait_for(gpus.opened, "the device to be opened")
    assert "another `ebbwork check-gpu`" in place.ebbwork("check-gpu", status=1).stderr
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert not (place / "ebbwork-gpu-report.txt").exists()


@pytest.mark.slow
def test_a_sound_device_passes_with_every_variant_and_keeps_its_plans(place):
    gpus = Gpus(place)
    report = json.loads(place.ebbwork("check-gpu", "--json", "-o", "a.txt", timeout=480).stdout)
    assert report["passed"] and report["failures"] == report["rejections"] == []
    passed = {row["family"]: row["variants passed"] for row in report["families"]}
    assert passed.items() >= {"spectrum": 5, "pulse": 6, "fit": 2, "eigen": 3, "sort": 2}.items()
    timed = [sample for sample in report["samples"] if sample["over_one_core"]]
    assert [sample["app"] for sample in timed] == ["multibeam", "linalg", "period_search"]
    assert len(report["samples"]) == 9

    text = (place / "a.txt").read_text()
    assert report["gpu"]["name"] in text and report["gpu"]["driver"] in text
    assert "The check has passed" in text and str(place.folder) not in text
    shown = place.ebbwork("bench", "--show", "--json", "--device", gpus.numbers[0])
    assert "fit" in {plan["problem"].split()[0] for plan in json.loads(shown.stdout)["plans"]}


@pytest.mark.slow
def test_a_failing_device_gets_a_report_that_says_what_failed(place):
    place.environment["EBBWORK_TEST_NO_DOUBLES"] = "1"
    gpus = Gpus(place, disguised=True)
    gpus.set_fault(0, "compile")
    done = place.ebbwork("check-gpu", status=1, timeout=480)
    assert done.stdout == (place / "ebbwork-gpu-report.txt").read_text()
    assert "period_search: " in done.stdout.partition("Skipped")[2]
    failures = done.stdout.partition("Failures")[2]
    assert "broke off for multibeam" in failures and "broke off for arrays" in failures
    assert "source.cl:1:1: error: refused" in failures and str(place.folder) not in done.stdout
    assert "The check has FAILED" in done.stdout
    assert not (place.state / "wisdom.json").exists()


@pytest.mark.slow
def test_a_fault_from_which_the_dispatcher_recovers_is_reported(place):
    place.environment["EBBWORK_TEST_NO_DOUBLES"] = "1"
    gpus = Gpus(place, disguised=True)
    process = place.start("check-gpu", "--json")
    next(line for line in process.stderr if line.startswith("Running multibeam"))
    gpus.set_fault(0, "lose once")
    report = json.loads(process.communicate(timeout=480)[0])
    assert process.returncode == 1
    assert {sample["failure"] for sample in report["samples"]} == {None}
    assert len(report["failures"]) == 1 and "out of resources" in report["failures"][0]


@pytest.mark.slow
def test_it_reports_what_it_could_not_do_in_time(place):
    gpus = Gpus(place, disguised=True)
    gpus.set_fault(0, "slow")

    # libfaketime moves the steady clock to the calendar's time, but not the kernel's timeouts on
    # that clock. So the command's clock must start at 0, or a timeout would be decades away.
    start = int(time.time())

    def set_elapsed(seconds):
        (place / "next").write_text(f"{seconds - start:+}")
        (place / "next").replace(place / "offset")

    set_elapsed(0)
    place.environment |= {
        "LD_PRELOAD": str(faketime_library()),
        "FAKETIME_TIMESTAMP_FILE": str(place / "offset"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_ONLY_CMDS": "ebbwork",
    }
    process = place.start("check-gpu", "--json")
    wait_for(gpus.opened, "the device to be opened")
    set_elapsed(320)
    wait_for(lambda: list(place.state.glob("check-gpu/state/*.socket")), "the first sample")
    set_elapsed(460)
    report = json.loads(process.communicate()[0])
    assert process.returncode == 1
    assert report["failures"][0] == "there was not enough time to check every variant"
    assert {sample["failure"] for sample in report["samples"]} == {"it did not finish in time"}
