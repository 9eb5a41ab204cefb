"""The OpenCL kernels, compiled for real GPUs by the benchmark gpu_code."""

import shutil
import subprocess
import sys

import pytest
from harness import ROOT

sys.path.insert(0, str(ROOT / "tests/bench"))
from gpu_code import TARGETS, compile_for_amd, compile_for_nvidia  # noqa: E402

pytestmark = pytest.mark.skipif(not shutil.which("clang-19"), reason="Clang 19 is not installed")


def test_every_variant_compiles_and_needs_no_private_memory():
    done = subprocess.run([ROOT / "tests/bench/gpu_code.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for family in ("spectrum", "pulse", "fit", "eigen", "sort"):
        assert f"| `{family}` " in done.stdout


@pytest.mark.parametrize("compiler, target", [(compile_for_nvidia, 0), (compile_for_amd, 1)])
def test_an_array_that_cannot_stay_in_registers_would_be_seen(compiler, target):
    if compiler is compile_for_nvidia and not shutil.which("ptxas"):
        pytest.skip("without ptxas, NVIDIA's code is compiled but not measured")
    source = """kernel void f(global uint* x) {
      uint counts[500] = {0};
      for (uint i = 0; i < x[0]; ++i) ++counts[x[i + get_global_id(0)]];
      x[get_global_id(0)] = counts[x[1]];
    }"""
    assert compiler(TARGETS[target], source, [])["f"].private_bytes >= 2000
