"""The linalg app through OpenCL."""

import json

import numpy as np
import pytest
from gpu_harness import Gpus
from harness import wait_for
from linalg_harness import OPS, command, draw, expect_every_op_right


def test_inverses_are_right(place):
    gpus = Gpus(place)
    a = draw(50, 7, 7, dtype=float)
    np.save(place / "a.npy", a)
    run = place.ebbwork(*command("inverse", "a.npy"), "--threads", 0, *gpus.flags(), "--json")
    (task,) = json.loads(run.stdout)["tasks"]
    assert task["cpu_slices"] == 0 and task["gpus"][0]["slices"] > 0
    assert np.abs(np.load(place / "a.result.npy") @ a - np.eye(7)).max() < 1e-10


@pytest.mark.slow
def test_every_op_satisfies_numpy_and_agrees_with_the_cpu(place):
    gpus = Gpus(place)
    expect_every_op_right(place, "--threads", 0, *gpus.flags(), folder="pocl")
    assert "warning:" not in (place.state / "dispatcher.log").read_text()
    expect_every_op_right(place, folder="cpu")
    for op in OPS:
        for path in (place / "cpu" / op).iterdir():
            place.ebbwork("compare", path, place / "pocl" / op / path.name)


@pytest.mark.slow
def test_a_long_batch_is_shared_with_the_cpu(place):
    gpus = Gpus(place, disguised=True)
    a = draw(20000, 16, 16)
    np.save(place / "a.npy", a)

    def throttle(cpu):
        (place / "my.rules").write_text(f"setThrottle(linalg, {cpu}%)\nsetGPUThrottle(all, 5%)")

    # The CPU could finish the whole batch while the GPU's programs are being compiled.
    throttle(cpu=0)
    arguments = ["--threads", 1, *gpus.flags(), "--rules", "my.rules", "--json"]
    run = place.start(*command("inverse", "a.npy"), *arguments)
    first = wait_for(lambda: place.fraction_done("a"), "the GPU's first slice", timeout=900)
    wait_for(lambda: place.fraction_done("a") > first, "its second")
    throttle(cpu=100)
    stdout, stderr = run.communicate(timeout=900)
    assert run.returncode == 0, stderr
    (task,) = json.loads(stdout)["tasks"]
    assert task["cpu_slices"] > 0 and task["gpus"][0]["slices"] > 1
    assert np.abs(np.load(place / "a.result.npy") @ a - np.eye(16)).max() < 1e-10


@pytest.mark.slow
def test_matrices_that_rounding_calls_singular_or_not_are_no_fault_of_the_gpu(place):
    gpus = Gpus(place)
    factors = np.random.default_rng(1).integers(-9, 10, (2, 300, 6, 5)).astype(float)
    np.save(place / "a.npy", factors[0] @ factors[1].swapaxes(1, 2))
    np.save(place / "b.npy", draw(300, 6, dtype=float))
    # Each run has a few spot checks.
    for folder in range(20):
        arguments = ["--threads", 0, *gpus.flags(), "-o", folder]
        place.ebbwork(*command("solve", "a.npy", "b.npy"), *arguments)
    assert "warning:" not in (place.state / "dispatcher.log").read_text()
    assert (np.load(place / "0/a.status.npy") == 1).all()


@pytest.mark.slow
def test_archives_single_precision_and_broadcasting_reach_the_gpu(place):
    gpus = Gpus(place)
    a, b = draw(4, 1, 5, 5).astype("c8"), draw(1, 3, 5, 16385, dtype=float).astype("f4")
    np.savez_compressed(place / "z.npz", a=a, b=b)
    place.ebbwork(*command("solve", "z.npz"), "--threads", 0, *gpus.flags())
    assert "warning:" not in (place.state / "dispatcher.log").read_text()
    x, expected = np.load(place / "z.result.npy"), np.linalg.solve(a, b)
    assert x.dtype == expected.dtype
    np.testing.assert_allclose(x, expected, rtol=1e-6)


@pytest.mark.slow
def test_a_slice_that_keeps_a_card_busy_for_long_is_no_hang(place):
    gpus = Gpus(place, disguised=True)
    np.save(place / "a.npy", draw(1, 70, 70))
    arguments = [*command("eigvals", "a.npy"), "--threads", 0, *gpus.flags(), "--json"]
    place.ebbwork(*arguments, "-o", "first")
    wait_for(lambda: not place.dispatchers(), "the dispatcher to leave")
    gpus.set_fault(0, "slow")
    (task,) = json.loads(place.ebbwork(*arguments).stdout)["tasks"]
    assert task["gpus"][0]["slices"] == 1 and task["gpus"][0]["busy_s"] > 11
    assert gpus.faults() == []


def test_a_device_without_doubles_is_passed_over_with_the_reason(place):
    place.environment["EBBWORK_TEST_NO_DOUBLES"] = "1"
    gpus = Gpus(place, disguised=True)
    np.save(place / "a.npy", draw(9, 3, 3))
    for threads, status in ((0, 2), (1, 0)):
        arguments = ["--threads", threads, *gpus.flags()]
        run = place.ebbwork(*command("inverse", "a.npy"), *arguments, status=status)
        assert "is passed over: " in run.stderr and "has no double precision" in run.stderr

    # As a client would start it.
    (place / "slot").mkdir()
    (place / "slot/matrices.npy").symlink_to(place / "a.npy")
    arguments = ["--app", "linalg", "--set", "op=inverse", *gpus.flags()]
    with open(place / "said", "w") as said:
        place.spawn([place.bin / "ebbwork-stub", *arguments], cwd=place / "slot", stderr=said)
    wait_for(lambda: "has no double precision" in (place / "said").read_text(), "the reason")
    assert gpus.opened() == set()
