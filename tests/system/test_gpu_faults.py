"""GPUs that come, go and go wrong while a task runs. Its result never changes.

A task that goes wrong is no fault of its GPU.
"""

import json
import os
import re
import resource
import shutil
import signal

import numpy as np
import pytest
from gpu_harness import Gpus
from harness import PATIENCE_S, Workplace, has_ended, wait_for, with_fields
from linalg_harness import command, draw


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """Units, their results from the CPU, and a state directory that has checked the kernels.

    Unit a has signals of every kind from its start to its end, and unit b takes longer.
    """
    place = Workplace(tmp_path_factory.mktemp("prepared"))
    gpus = Gpus(place, 1, disguised=True)
    unit = place.generate("a.wu")
    place.ebbwork("run", unit, place.generate_steady("b.wu", 4))
    place.ebbwork("bench", "--estimate", "--unit", unit, "--device", gpus.numbers[0], timeout=900)
    place.close()
    return place


class Run:
    def __init__(self, place, prepared, count, unit="a"):
        self.place = place
        self.unit = unit
        self.expected = (prepared / f"{unit}.result.sah").read_bytes()
        leftovers = shutil.ignore_patterns("*.socket", "*.log")
        shutil.copytree(prepared.state, place.state, ignore=leftovers)
        self.gpus = Gpus(place, count, disguised=True)
        self.rules = place / "my.rules"
        self.rules.write_text("")
        self.command = ["run", prepared / f"{unit}.wu", "--json", "--rules", self.rules]
        self.command += ["--threads", 0, *self.gpus.flags()]
        self.process = place.start(*self.command)
        self.advance()

    def fraction(self):
        return self.place.fraction_done(self.unit)

    def advance(self):
        before = self.fraction()
        wait_for(lambda: self.fraction() > before, "progress")

    def await_fault(self, index=0):
        return wait_for(lambda: self.gpus.status(index).get("last_fault"), "the fault to show")

    def finish(self):
        stdout, stderr = self.process.communicate(timeout=900)
        assert self.process.returncode == 0, stderr
        assert (self.place / f"{self.unit}.result.sah").read_bytes() == self.expected
        return json.loads(stdout)["tasks"][0]


@pytest.mark.slow
def test_each_of_two_gpus_is_excluded_and_included_by_rule(place, prepared):
    run = Run(place, prepared, 2, "b")
    for index, number in enumerate(run.gpus.numbers):
        pid = run.gpus.pid(index)
        run.rules.write_text(f"excludeGPU({number})")
        wait_for(lambda: has_ended(pid), "its process to end")
        assert run.gpus.status(index)["state"] == "excluded"
        run.advance()
        run.rules.write_text(f"includeGPU({number})")
        assert run.gpus.pid(index) != pid
        run.advance()
    assert [gpu["slices"] > 0 for gpu in run.finish()["gpus"]] == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize("how, reason", [(signal.SIGKILL, "killed"), (signal.SIGSTOP, "frozen")])
def test_a_process_that_is_killed_or_frozen_is_replaced(place, prepared, how, reason):
    run = Run(place, prepared, 1)
    pid = run.gpus.pid()
    os.kill(pid, how)
    assert reason in run.await_fault()
    assert reason in place.ebbwork("status", "--state-dir", place.state).stdout
    run.finish()
    assert has_ended(pid)


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault, reasons",
    [
        ("drop", ["spot check"]),
        ("invent", ["that is not there", "spot check", "where there can be none"]),
        ("crash", ["it crashes"]),
        ("lose", ["lost"]),
    ],
)
def test_the_other_gpu_finishes_for_a_bad_one(place, prepared, fault, reasons):
    run = Run(place, prepared, 2)
    run.gpus.set_fault(0, fault)
    reason = run.await_fault()
    assert any(one in reason for one in reasons), reason
    assert run.gpus.status(1)["faults"] == 0
    run.finish()


def test_a_single_invented_signal_is_caught(place, prepared):
    run = Run(place, prepared, 1)
    run.gpus.set_fault(0, "invent once")
    run.await_fault()
    run.finish()


@pytest.mark.slow
def test_a_task_whose_only_gpu_keeps_failing_stops_with_the_reason_and_resumes(place, prepared):
    run = Run(place, prepared, 1)
    run.gpus.set_fault(0, "memory")
    os.kill(run.gpus.pid(), signal.SIGKILL)
    _, stderr = run.process.communicate(timeout=PATIENCE_S)
    assert run.process.returncode == 1
    assert "the device is out of memory" in stderr.splitlines()[-1]

    run.gpus.mend(0)
    wait_for(lambda: not place.dispatchers(), "the dispatcher to leave")
    assert "resuming from the checkpoint" in place.ebbwork(*run.command, timeout=900).stderr
    assert (place / "a.result.sah").read_bytes() == run.expected


@pytest.mark.slow
@pytest.mark.parametrize("fault, reason", [("crash once", "it crashes"), ("drop once", "wrong")])
def test_a_variant_that_fails_its_check_is_rejected_and_another_wins(place, fault, reason):
    gpus = Gpus(place, 1, disguised=True)
    gpus.set_fault(0, fault)
    command = ["bench", "--quick", "--json", "--kernel", "autocorr", "--device", gpus.numbers[0]]
    found = json.loads(place.ebbwork(*command, timeout=900).stdout)
    ((rejection,), (plan,)) = found["rejections"], found["plans"]
    assert reason in rejection["reason"]
    assert len(plan["seconds"]) == 2 and rejection["variant"] not in plan["seconds"]


@pytest.mark.slow
def test_a_crash_while_resources_are_short_rejects_no_variant(place):
    gpus = Gpus(place, 1, disguised=True)
    # The GPU's process waits at a FIFO, so bench has opened all that it needs before the limit.
    fault = gpus.folder / "fault-0"
    os.mkfifo(fault)
    bench = place.start("bench", "--quick", "--kernel", "autocorr", "--device", gpus.numbers[0])
    with open(fault, "w"):
        limit = len(os.listdir(f"/proc/{bench.pid}/fd")) + 6
        resource.prlimit(bench.pid, resource.RLIMIT_NOFILE, (limit, limit))
        fault.unlink()
        gpus.set_fault(0, "crash once")
    stderr = bench.communicate(timeout=900)[1]
    assert "it crashes" in stderr and "resources are short" in stderr
    shown = place.ebbwork("bench", "--show", "--json", "--device", gpus.numbers[0])
    assert json.loads(shown.stdout)["rejections"] == []


def test_an_input_that_is_cut_short_fails_its_own_task_alone(place):
    gpus = Gpus(place)
    a = draw(3000, 7, 7, dtype=float)
    for name in "ab":
        np.save(place / f"{name}.npy", a)
    rules = place / "my.rules"
    rules.write_text("setGPUThrottle(all, 0.001%)")
    arguments = ["--threads", 0, *gpus.flags(), "--rules", rules]
    run = place.start(*command("inverse", "a.npy", "b.npy"), *arguments)
    bad, *_ = wait_for(
        lambda: [name for name, task in place.tasks().items() if task["cpu_s"]], "a job to open"
    )
    pid = gpus.pid()
    os.truncate(place / f"{bad}.npy", 200)
    rules.write_text("")
    _, stderr = run.communicate(timeout=900)
    assert run.returncode == 2 and f"ebbwork: {bad}.npy: " in stderr, stderr
    (result,) = place.folder.glob("*.result.npy")
    assert np.abs(np.load(result) @ a - np.eye(7)).max() < 1e-8
    log = (place.state / "dispatcher.log").read_text()
    assert re.findall(r"starts, as process (\d+)", log) == [str(pid)]


@pytest.mark.slow
def test_a_matrix_that_is_too_large_for_the_device_stops_its_own_task_alone(place):
    gpus = Gpus(place, disguised=True)
    gpus.set_fault(0, "size")
    np.save(place / "large.npy", draw(400, 400, dtype=float))
    np.save(place / "small.npy", draw(50, 7, 7, dtype=float))
    arguments = [*command("inverse", "large.npy", "small.npy"), "--threads", 0, *gpus.flags()]
    stderr = place.ebbwork(*arguments, status=1, timeout=900).stderr
    assert "cannot run this job" in stderr and "takes no buffer of that size" in stderr
    assert [path.name for path in place.folder.glob("*.result.npy")] == ["small.result.npy"]
    assert "has failed" not in stderr


@pytest.mark.slow
def test_a_unit_that_no_kernel_suits_is_left_to_the_cpu(place):
    unit = place.generate("a.wu")
    only_length_4 = {"autocorr_fftlen": 4, "analysis_fft_lengths": 4, "fft_len_flags": 4}
    unit.write_text(with_fields(unit.read_text(), **only_length_4))
    gpus = Gpus(place, disguised=True)
    refusal = place.ebbwork("run", unit, "--threads", 0, *gpus.flags(), status=1).stderr
    assert "cannot run this job" in refusal and "no kernel suits the device" in refusal
    place.ebbwork("run", unit, "--threads", 1, *gpus.flags())


@pytest.mark.slow
def test_a_driver_gets_folders_in_the_state_directory_and_what_it_leaves_is_removed(place):
    gpus = Gpus(place, disguised=True)
    np.save(place / "a.npy", draw(50, 7, 7, dtype=float))
    left = []
    for folder in ("first", "second"):
        place.ebbwork(*command("inverse", "a.npy"), "--threads", 0, *gpus.flags(), "-o", folder)
        (file,) = place.state.glob("kernels-*/tmp/*/left-by-driver")
        wait_for(lambda: not os.path.exists(f"/proc/{file.parent.name}"), "its process to end")
        left.append(file)
    assert left[0] != left[1]
