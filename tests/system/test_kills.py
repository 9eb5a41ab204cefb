"""A kill before each system call that changes a file, and calls that fail, by way of strace."""

import itertools
import json
import shutil
import signal
import subprocess

import numpy
import pytest
from harness import wait_for
from slot_harness import WaywardTask

# Each of a group does the same, under another architecture or C library.
CALLS = ["?unlink,unlinkat", "pwrite64", "fsync,fdatasync", "?rename,?renameat,renameat2"]


@pytest.fixture(autouse=True)
def strace():
    if not shutil.which("strace") or subprocess.call(["strace", "-o", "/dev/null", "true"]) != 0:
        pytest.skip("strace is missing, or may not trace")


def killer(calls, number):
    injection = f"inject={calls}:signal=KILL:when={number}"
    return ["strace", "-o", "/dev/null", "-e", f"trace={calls}", "-e", injection]


def holds_work(checkpoint):
    """Its next step follows the first line, the version and a hash."""
    return checkpoint.suffix != ".tmp" and any(checkpoint.read_bytes()[31:39])


def kill_at_each(place, calls, arguments):
    """Yields after each kill of that command, until it has survived."""
    for number in itertools.count(1):
        command = [*killer(calls, number), place.bin / "ebbwork", *arguments(number)]
        status = place.spawn(command, stdout=subprocess.DEVNULL).wait()
        if status == 0:
            assert number > 1
            return
        assert status == -signal.SIGKILL
        yield number


@pytest.mark.parametrize("calls", CALLS)
def test_a_stub_loses_no_checkpoint_and_no_result(place, calls):
    killed = []
    for number in itertools.count(1):
        task = WaywardTask(place, str(number), 550)
        # As a project's do, the outputs go to another folder.
        for output in ("lines", "total"):
            (task.slot / output).symlink_to(place / "projects/p" / f"{number}_{output}")
        if task.start(*killer(calls, number)).wait() == 0:
            break
        had_checkpoint = any(map(holds_work, task.slot.glob("*.checkpoint*")))
        was_done = (task.slot / "ebbwork.finished").exists()
        assert task.read("lines").count("\n") in (0, task.steps)
        killed.append((task.start(), had_checkpoint and not was_done))
    for task, must_resume in killed:
        task.expect_success()
        assert ("resuming from" in task.notes()) == must_resume
        assert "unusable" not in task.notes()
    assert any(must_resume for _, must_resume in killed)


@pytest.mark.parametrize("calls", [CALLS[0] + ",?rmdir", *CALLS[2:]])
def test_run_loses_no_result(place, calls):
    numpy.save(place / "a.npy", numpy.random.default_rng(1).normal(size=(20, 4, 4)))

    def arguments(folder):
        return ["run", "--app", "linalg", "--set", "op=eig", "a.npy", "-o", f"out-{folder}"]

    def contents(folder):
        return {path.name: path.read_bytes() for path in (place / f"out-{folder}").glob("[!.]*")}

    place.ebbwork(*arguments("whole"))
    for number in kill_at_each(place, calls, arguments):
        assert contents(number).items() <= contents("whole").items()
        wait_for(lambda: not place.stubs(), "the stub to leave")
        place.ebbwork(*arguments(number))
        assert contents(number) == contents("whole")
        assert not list((place / f"out-{number}").glob(".*"))


@pytest.mark.parametrize("calls", CALLS)
def test_wisdom_is_the_old_or_the_new(place, calls):
    def bench(kernel, state):
        return ["bench", "--estimate", "--kernel", kernel, "--state-dir", state]

    def plans(state):
        wisdom = json.loads((state / "wisdom.json").read_text())
        return {plan["problem"] for plan in wisdom["plans"]}

    def arguments(number):
        return bench("autocorr", shutil.copytree(place.state, place / f"state-{number}"))

    place.ebbwork(*bench("dechirp", place.state))
    for number in kill_at_each(place, calls, arguments):
        assert plans(place / f"state-{number}") >= plans(place.state) > set()


def test_an_output_that_may_not_have_reached_the_disk_is_a_transient_failure(place):
    task = WaywardTask(place, "a", 550)
    output = task.slot / "lines.part"
    output.touch()
    failing = ["-P", output, "-e", "inject=fsync,fdatasync:error=EIO:when=1"]
    assert task.start("strace", "-o", "/dev/null", *failing).wait() == 0
    assert not task.finished() and "Input/output error" in task.read("boinc_temporary_exit")
    task.start().expect_success()


def test_an_unreadable_checkpoint_costs_only_itself(place):
    task = WaywardTask(place, "a", 1000).start()
    task.await_checkpoints()
    task.order("quit")
    task.wait()
    failing = ["-P", task.slot / "ebbwork.checkpoint", "-e", "inject=pread64:error=EIO"]
    task.start("strace", "-o", "/dev/null", *failing).expect_success()
    assert "going further back" in task.notes() and "resuming from" in task.notes()
