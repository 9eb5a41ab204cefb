"""GPUs that come, go and go wrong while a task runs. Its result never changes."""

import json
import os
import shutil
import signal

import pytest
from gpu_harness import Gpus
from harness import PATIENCE_S, Workplace, has_ended, wait_for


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
