"""The kernels and the apps on OpenCL implementations other than Debian's PoCL.

Each has a compiler of its own, and runs work-items in another order.
"""

import json
import os
import subprocess

import pytest
from asteroids_harness import all_cases, expect_faithful
from harness import BIN, expect_passes
from linalg_harness import expect_every_op_right

FOLDER = BIN.parent / "drivers"
# The library of each, and what else it needs in the environment.
DRIVERS = {
    "intel": ("intel/lib/intel-ocl-cpu/libintelocl.so", {
        "LD_LIBRARY_PATH": f"{FOLDER}/intel/lib/intel-ocl-cpu:{FOLDER}/intel/lib"}),
    "pocl7": ("pocl7/lib/libpocl.so", {"POCL_CACHE_DIR": f"{FOLDER}/pocl7-cache"}),
    "rusticl": ("rusticl/usr/lib/*/libRusticlOpenCL.so.1", {
        "LP_CL": "1", "RUSTICL_ENABLE": "llvmpipe"}),
}
on_each = pytest.mark.parametrize("driver", DRIVERS, indirect=True)
# Debian 12's rusticl has no doubles.
on_each_with_doubles = pytest.mark.parametrize("driver", ["intel", "pocl7"], indirect=True)


@pytest.fixture
def driver(request):
    """The environment in which it is the only one."""
    pattern, variables = DRIVERS[request.param]
    library = next(FOLDER.glob(pattern), None)
    if library is None:
        pytest.skip(f"{request.param} is missing; scripts/test --group drivers tries to fetch it")
    return variables | {"OCL_ICD_VENDORS": str(library)}


@pytest.fixture
def gpu_flags(place, driver):
    """Those for a run on the device alone, which must have no fault and reject no variant."""
    place.environment |= driver
    listed = json.loads(place.ebbwork("devices", "--json").stdout)["gpus"]
    (number,) = (gpu["number"] for gpu in listed if gpu["opencl"])
    yield ["--threads", 0, "--gpu", number]
    log = place.state / "dispatcher.log"
    assert not log.exists() or "warning:" not in log.read_text()


def expect_tests_to_pass(driver, program, tests):
    command = [BIN.parent / "tests" / program, f"--gtest_filter={tests}"]
    done = subprocess.run(command, env=os.environ | driver, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    expect_passes(done.stdout, tests)


@on_each
def test_the_variants_of_multibeam_and_the_arrays_conform(driver):
    expect_tests_to_pass(driver, "opencl-tests", "Small.*:Large.*:Queue*:CoarseOnDevice.*")


@on_each_with_doubles
@pytest.mark.parametrize("program", ["linalg-tests", "period-search-tests"])
def test_the_variants_in_double_precision_conform(driver, program):
    expect_tests_to_pass(driver, program, "SlowOpencl*")


@on_each
def test_multibeams_cases_have_the_cpus_bytes(place, shared, gpu_flags):
    units = sorted((shared / "cases").glob("*.wu"))
    assert units
    place.ebbwork("run", *units, "-o", "cpu", timeout=900)
    place.ebbwork("run", *units, "-o", "gpu", *gpu_flags, timeout=3000)
    for name in (f"{unit.stem}.result.sah" for unit in units):
        assert (place / "gpu" / name).read_bytes() == (place / "cpu" / name).read_bytes(), name


@on_each_with_doubles
def test_the_period_searchs_cases_are_faithful(place, asteroids, gpu_flags):
    place.ebbwork("run", *all_cases(), *gpu_flags, timeout=3000)
    for case in all_cases():
        expect_faithful(case, place / f"{case.stem}.result.txt")


@on_each_with_doubles
def test_every_op_of_linalg_satisfies_numpy(place, gpu_flags):
    expect_every_op_right(place, *gpu_flags, folder="gpu")
