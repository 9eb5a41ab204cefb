"""The linalg app as a task like any other."""

import json
import os
import signal

import numpy as np
from boinc_harness import Client, Project
from harness import memory_kib, wait_for
from linalg_harness import command, draw, outputs_of


def test_it_follows_a_rule_and_resumes_to_the_same_results(place):
    np.save(place / "a.npy", draw(1500, 30, 30))
    (place / "my.rules").write_text("setThrottle(linalg, 10%)")
    run = place.start(*command("eig", "a.npy"), "--rules", "my.rules", "--threads", 1)
    wait_for(lambda: any(t["fraction_done"] > 0 for t in place.tasks().values()), "a commit")
    assert place.status()[0]["rules"]["throttle"]["linalg"] == 10
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait() == 130

    assert "resuming from the checkpoint" in place.ebbwork(*command("eig", "a.npy")).stderr
    place.ebbwork(*command("eig", "a.npy"), "-o", "whole")
    for name in ("a.result.npy", "a.vectors.npy", "a.status.npy"):
        place.ebbwork("compare", f"whole/{name}", name)


def test_a_changed_second_input_is_noticed(place):
    np.save(place / "a.npy", 2 * np.eye(3))
    for value in (2.0, 6.0):
        np.save(place / "b.npy", np.full(3, value))
        place.ebbwork(*command("solve", "a.npy", "b.npy"))
        assert list(np.load(place / "a.result.npy")) == [value / 2] * 3
    assert "already done" in place.ebbwork(*command("solve", "a.npy", "b.npy")).stdout


def test_a_receipt_names_the_input_that_was_computed(place):
    for name in "ab":
        np.save(place / f"{name}.npy", 2 * np.eye(2))
    (place / "my.rules").write_text("pause()")
    arguments = [*command("inverse", "a.npy", "b.npy"), "--threads", 1, "--json"]
    run = place.start(*arguments, "--rules", "my.rules")
    wait_for(place.stubs, "the first task to start, while the second waits")
    np.save(place / "b.npy", 4 * np.eye(2))
    (place / "my.rules").write_text("setThrottle(all, 100%)")
    assert run.wait() == 0

    def rerun():
        status = json.loads(place.ebbwork(*arguments).stdout)["tasks"][1]["status"]
        return status, np.load(place / "b.result.npy")[0, 0]

    assert rerun() == ("already done", 0.25)
    np.save(place / "b.npy", 2 * np.eye(2))
    assert rerun() == ("done", 0.5)


def test_it_gets_the_test_kit_and_bench(place):
    # Values that tie but for rounding must come in one order, and vectors with one phase.
    a = draw(40, 6, 6)
    a[0] = np.roll(np.eye(6), 1, axis=0)
    a[1] -= a[1].conj().T
    np.save(place / "a.npy", a)
    promises = json.loads(place.ebbwork("verify", "a.npy", "--set", "op=eig", "--json").stdout)
    assert [promise["breach"] for promise in promises["promises"]] == [None] * 5
    arguments = ["--quick", "--device", "cpu", "--unit", "a.npy", "--kernel", "triangular"]
    plans = json.loads(place.ebbwork("bench", *arguments, "--json").stdout)["plans"]
    assert {plan["problem"] for plan in plans} == {
        f"triangular type=complex size=6 by={order}" for order in ("rows", "columns")
    }


def test_memory_does_not_grow_with_the_batch(place):
    piece = draw(4096, 16, 16, dtype=float)
    a = np.lib.format.open_memmap(place / "a.npy", "w+", float, (32 * len(piece), 16, 16))
    a.reshape(32, *piece.shape)[:] = piece
    a.flush()
    run = place.start(*command("inverse", "a.npy"), "--threads", 2)
    (dispatcher,) = wait_for(place.dispatchers, "the dispatcher")
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    # The batch and its result have 268 MB each. A child's figure starts as its parent's.
    assert memory_kib(dispatcher, "VmHWM") < 80_000
    assert usage.ru_maxrss < memory_kib(os.getpid(), "VmHWM") + 10_000
    assert np.allclose(np.load(place / "a.result.npy", "r")[-1] @ piece[-1], np.eye(16))


def test_it_runs_under_the_client(place, boinc):
    a, b = draw(500, 20, 20), draw(500, 20, 3)
    np.save(place / "a.npy", a)
    np.save(place / "b.npy", b)
    options = ["--input-name", "matrices.npy", "--further-input", "sides.npy", place / "b.npy"]
    options += ["--output-name", "result.npy", "--further-output", "status.npy"]
    options += ["--command-line=--set op=solve"]
    project = Project(place, [place / "a.npy"], *options, app="linalg")
    client = Client(place, project)
    client.attach("--app", "linalg")
    client.start()
    report = project.wait_for_reports()["task_0"]
    assert (report["exit_status"], report["message"]) == (0, "")
    assert np.allclose(np.load(project.upload(0)), np.linalg.solve(a, b))
    assert list(np.load(project.uploads / "task_0_out1")) == [0] * 500
    place.ebbwork(*command("solve", "a.npy", "b.npy"))
    place.ebbwork("compare", "--app", "linalg", project.upload(0), "a.result.npy")
    assert not outputs_of(place, "a")["status"].any()
