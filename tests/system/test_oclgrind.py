"""The OpenCL kernels in a simulator that checks for races and stray accesses."""

import re
import shutil
import subprocess

import pytest
from harness import BIN, ROOT

SMALL = ["--max-wgsize", "64", "--local-mem-size", "8192", "--compute-units", "1"]


@pytest.mark.parametrize("limits", [["--max-wgsize", "256"], SMALL], ids=["usual", "small"])
def test_the_kernels_are_clean(limits, tmp_path):
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed; scripts/test --full does that")
    log = tmp_path / "log"
    command = ["oclgrind", "--data-races", "--uniform-writes", "--check-api", "--log", log, *limits]
    # With doubles off: any mention of the type is an error.
    command += ["--build-options", "-Ddouble=no_doubles -cl-single-precision-constant"]
    command += [BIN.parent / "tests/opencl-tests", "--gtest_filter=Small.*"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert log.read_text() == ""


def test_no_kernel_has_a_double_constant():
    sources = list(ROOT.glob("kernels/*/*.cl"))
    assert sources
    for source in sources:
        code = re.sub(r'//.*|".*"', "", source.read_text())
        assert not re.findall(r"\b\d+(?:\.\d+|e-?\d+)(?![\dfe])|\bM_\w+(?<!_F)\b", code), source
