"""Small units through OpenCL, and machines where that does not work."""

import json
import shutil
import sysconfig
from pathlib import Path

import pytest
from gpu_harness import Gpus
from harness import BIN


def run(place, unit, folder, *arguments):
    done = place.ebbwork("run", unit, "-o", folder, "--json", *arguments, timeout=600)
    (task,) = json.loads(done.stdout)["tasks"]
    return task, (place / task["result"]).read_bytes()


def test_pocl_alone_and_beside_the_cpu_gives_the_cpus_bytes(place):
    gpus = Gpus(place)
    unit = place.generate("a.wu")
    _, expected = run(place, unit, "cpu")
    for kind in ("spike", "autocorr", "gaussian", "pulse", "triplet"):
        assert f"<{kind}>".encode() in expected

    task, result = run(place, unit, "alone", "--threads", 0, *gpus.flags())
    assert result == expected
    assert task["cpu_slices"] == 0
    assert {"fold_windows", "fit_gaussians", "find_triplets"} < set(task["gpus"][0]["kernels_s"])

    task, result = run(place, unit, "both", "--threads", 1, *gpus.flags())
    assert result == expected
    assert task["cpu_slices"] > 0

    show = place.ebbwork("bench", "--show", "--json", "--device", gpus.numbers[0])
    shown = json.loads(show.stdout)
    assert {plan["problem"].split()[0] for plan in shown["plans"]} >= {"spectrum", "pulse"}
    assert shown["rejections"] == []


@pytest.mark.parametrize(
    "breakage, reason",
    [
        ("no driver", "no driver is installed"),
        ("no device", "it finds no device"),
        ("exit 127", "the OpenCL loader (libOpenCL.so.1)"),
        ("kill -SEGV $$", "it crashes"),
    ],
)
def test_without_opencl_devices_says_why_and_the_rest_works(place, breakage, reason):
    Gpus(place)
    if breakage == "no driver":
        place.environment["OCL_ICD_VENDORS"] = str(place / "gpus")
    elif breakage == "no device":
        place.environment["POCL_DEVICES"] = "none"
    else:
        place.bin = shutil.copytree(BIN, place / "bin")
        (place.bin / "boinc-ebbwork-gpu").write_text(f"#!/bin/sh\n{breakage}\n")
    assert reason in place.ebbwork("devices").stdout
    unit = place.generate("a.wu")
    assert "GPU" in place.ebbwork("run", unit, "--gpu", 0, status=2).stderr
    if breakage == "exit 127":
        place.ebbwork("run", unit)


def test_a_driver_that_is_too_old_is_named_as_the_reason(place):
    (number,) = Gpus(place, disguised=True).numbers
    place.environment["EBBWORK_TEST_OPENCL_C"] = "OpenCL C 1.1 "
    reason = "its driver has only OpenCL C 1.1, and ebbwork needs 1.2"
    assert reason in place.ebbwork("devices").stdout
    assert reason in place.ebbwork("doctor", "--state-dir", place.state, status=None).stdout
    assert reason in place.ebbwork("run", place.generate("a.wu"), "--gpu", number, status=2).stderr


@pytest.mark.parametrize("listed", [False, True])
def test_nvidias_driver_is_found_once_whether_or_not_the_loader_knows_it(place, listed):
    gpus = Gpus(place)
    # PoCL stands in for the driver. It looks for its modules beside its library.
    libraries = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
    (gpus.folder / "libnvidia-opencl.so.1").symlink_to(libraries / "libpocl.so.2")
    (gpus.folder / "pocl").symlink_to(libraries / "pocl")
    if listed:
        (gpus.folder / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
    del place.environment["OCL_ICD_VENDORS"]
    place.environment |= dict.fromkeys(["OPENCL_VENDOR_PATH", "LD_LIBRARY_PATH"], str(gpus.folder))
    found = json.loads(place.ebbwork("devices", "--json").stdout)["gpus"]
    assert [gpu["number"] for gpu in found if gpu["opencl"]] == gpus.numbers


def test_a_run_needs_some_device(place):
    assert "--gpu" in place.ebbwork("run", "a.wu", "--threads", 0, status=2).stderr
