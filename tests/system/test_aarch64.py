"""The cross-build for 64-bit Arm, under qemu. `scripts/test --group arm` builds it first."""

import json
import platform
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, expect_passes

BUILD = ROOT / "build-aarch64"
# An Arm program starts others, so the kernel has to know qemu. This tells it for one command.
REGISTER = """mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
cat /usr/lib/binfmt.d/qemu-aarch64.conf > /proc/sys/fs/binfmt_misc/register && exec "$@" """


@pytest.fixture(scope="module")
def wrapper():
    if platform.machine() != "x86_64":
        pytest.skip("this compares Arm with x86-64")
    if Path("/proc/sys/fs/binfmt_misc/qemu-aarch64").exists():
        return []
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", REGISTER, "sh"]
    if subprocess.call([*words, "true"]) != 0:
        pytest.skip("qemu is not registered with binfmt_misc, and this kernel has no private one")
    return words


@pytest.fixture
def arm(place, wrapper):
    def run(program, *arguments):
        # A Raspberry Pi 3's, which has nothing beyond the first 64-bit instruction set.
        emulation = {"QEMU_CPU": "cortex-a53", "QEMU_LD_PREFIX": str(BUILD / "sysroot")}
        command = [*wrapper, BUILD / program, *arguments]
        process = place.spawn(command, env=place.environment | emulation)
        stdout, stderr = process.communicate(timeout=3000)
        assert process.returncode == 0, stdout + stderr
        return stdout

    return run


@pytest.mark.parametrize(
    "program, tests",
    [
        ("unit-tests", "Conformance.*:Exact*:PulseSieve.*"),
        ("array-tests", "Cpu/*"),
        ("linalg-tests", "Cpu/*:LinalgChecks.*"),
        ("period-search-tests", "Usual/*:HeavyFit.all_variants*"),
    ],
)
def test_the_kernels_conform(arm, program, tests):
    output = arm(f"tests/{program}", f"--gtest_filter={tests}")
    expect_passes(output, tests)
    print(output.splitlines()[-1])


def test_neon_gives_the_same_bytes_as_x86(place, arm):
    assert json.loads(arm("bin/ebbwork", "devices", "--json"))["cpu"]["simd"] == "NEON"
    unit = place.generate("a.wu")
    arm("bin/ebbwork", "generate", "-o", "arm.wu", "--size", "tiny")
    assert (place / "arm.wu").read_bytes() == unit.read_bytes()

    place.ebbwork("run", unit, "--state-dir", "x86")
    arm("bin/ebbwork", "run", "arm.wu")
    assert (place / "arm.result.sah").read_bytes() == (place / "a.result.sah").read_bytes()
    wisdom = json.loads((place.state / "wisdom.json").read_text())
    assert any("neon" in plan["winner"].lower() for plan in wisdom["plans"])
    assert not wisdom["rejections"]
