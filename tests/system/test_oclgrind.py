"""The OpenCL kernels in a simulator that checks for races and stray accesses."""

import re
import shutil
import subprocess

import pytest
from harness import BIN, ROOT, expect_passes

SMALL = ["--max-wgsize", "64", "--local-mem-size", "8192", "--compute-units", "1"]


def expect_clean(options, program, tests, tmp_path):
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed; scripts/test --group opencl does that")
    log = tmp_path / "log"
    command = ["oclgrind", "--data-races", "--uniform-writes", "--check-api", "--log", log]
    command += [*options, BIN.parent / "tests" / program, f"--gtest_filter={tests}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    expect_passes(done.stdout, tests)
    assert log.read_text() == ""


@pytest.mark.slow
@pytest.mark.parametrize("limits", [["--max-wgsize", "256"], SMALL], ids=["usual", "small"])
def test_the_kernels_are_clean(limits, tmp_path):
    # With doubles off: any mention of the type is an error.
    options = [*limits, "--build-options", "-Ddouble=no_doubles -cl-single-precision-constant"]
    expect_clean(options, "opencl-tests", "Small.*", tmp_path)


@pytest.mark.slow
def test_the_linear_algebra_is_clean(tmp_path):
    tests = "SlowOpenclSmall/*ratios*:SlowOpenclSmall/*singular_matrix_is_flagged*"
    expect_clean([], "linalg-tests", tests, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("limits", [[], SMALL], ids=["usual", "small"])
def test_the_fits_are_clean(limits, tmp_path):
    expect_clean(limits, "period-search-tests", "SlowOpenclSmall.*", tmp_path)


def test_no_kernel_has_a_double_constant_but_the_linear_algebra():
    sources = [one for one in ROOT.glob("kernels/*/*.cl") if one.parent.name != "linalg"]
    assert sources
    for source in sources:
        code = re.sub(r'//.*|".*"', "", source.read_text())
        assert not re.findall(r"\b\d+(?:\.\d+|e-?\d+)(?![\dfe])|\bM_\w+(?<!_F)\b", code), source
