"""`ebbwork run` on many inputs, alone or beside other such commands."""

import json
import os
import signal

import numpy as np
import pytest
from harness import wait_for
from linalg_harness import command, draw
from namespaces import unshared


def statuses(stdout):
    return {task["input"]: task["status"] for task in json.loads(stdout)["tasks"]}


def test_recursion_mirrors_the_folders_and_the_summary_counts_all(place, checked_kernels):
    for name in ("in/x/a.wu", "in/x/y/a.wu", "in/.hidden/a.wu", "in/out/a.wu"):
        place.generate(name)
    (place / "in/x/bad.wu").write_text("bad")
    (place / "in/notes.txt").touch()
    (place / "in/loop").symlink_to(".")
    assert "-r looks in its folders too" in place.ebbwork("run", "in", status=2).stderr

    run = place.ebbwork("run", "-r", "in", "-o", "in/out", status=2)
    results = sorted(str(path.relative_to(place / "in")) for path in place.folder.rglob("*.sah"))
    assert results == ["out/x/a.result.sah", "out/x/y/a.result.sah"]
    assert run.stderr.endswith(": 2 done, 1 failed; 1 other file skipped\n")
    again = place.ebbwork("run", "-r", "in", "-o", "in/out", "--json", status=2)
    counts = {"inputs": 3, "done": 0, "already_done": 2, "failed": 1, "skipped_files": 1}
    assert counts.items() <= json.loads(again.stdout)["summary"].items()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_of_inputs_is_read_as_people_save_it(place, checked_kernels, encoding):
    names = [place.generate(name).name for name in ("a.wu", "b c.wu", "é.wu")]
    (place / "list").write_bytes('# Mine\r\na.wu \r\n\r\n"b c.wu"\r\né.wu'.encode(encoding))
    run = place.ebbwork("run", "--inputs-from", "list", "--json")
    assert statuses(run.stdout) == dict.fromkeys(names, "done")
    piped = place.start("run", "a.wu", "--inputs-from", "-", "--json", stdin=-1)
    assert list(statuses(piped.communicate("é.wu\n")[0])) == ["a.wu", "é.wu"]


def test_a_bad_list_is_refused(place):
    for text, complaint in {"\n": "list: it names no inputs", "a\nb\0c": "list:2: this"}.items():
        (place / "list").write_text(text)
        assert complaint in place.ebbwork("run", "--inputs-from", "list", status=2).stderr


def test_progress_for_a_script_is_lines_of_json(place, checked_kernels):
    (place / "bad.wu").write_text("bad")
    run = place.ebbwork("run", place.generate("a.wu"), "bad.wu", "--progress", status=2)
    events = [json.loads(line) for line in run.stderr.splitlines()]
    assert {event["event"] for event in events} == {"progress", "task", "message", "summary"}
    assert sorted(one["status"] for one in events if one["event"] == "task") == ["done", "failed"]
    assert (events[-1]["done"], events[-1]["failed"]) == (1, 1)


def test_the_results_of_another_operation_are_kept_and_the_user_is_told(place):
    np.save(place / "a.npy", draw(3, 4, 4))
    place.ebbwork(*command("eig", "a.npy"), "-o", "out")
    first = {path.name: path.read_bytes() for path in (place / "out").iterdir()}
    run = place.ebbwork(*command("inverse", "a.npy"), "-o", "out", "--state-dir", "other")
    assert "operation, and is kept in out/ebbwork-replaced/linalg,op=eig" in run.stderr
    kept = (place / "out/ebbwork-replaced/linalg,op=eig").iterdir()
    assert {path.name: path.read_bytes() for path in kept} == first and len(first) == 3
    assert sorted(os.listdir(place / "out")) == ["a.result.npy", "a.status.npy", "ebbwork-replaced"]

    np.save(place / "a.npy", draw(2, 4, 4))
    assert "operation" not in place.ebbwork(*command("inverse", "a.npy"), "-o", "out").stderr


def test_runs_that_share_only_the_folders_divide_the_inputs(place):
    (place / "in").mkdir()
    for number in range(30):
        np.save(place / f"in/{number}.npy", draw(2, 3, 3, seed=number))
    words = [*command("inverse", "in"), "-o", "out", "--threads", 1, "--json", "--state-dir"]
    runs = [place.start(*words, f"host{number}") for number in range(3)]
    outcomes = [statuses(run.communicate()[0]) for run in runs]
    assert [run.returncode for run in runs] == [0, 0, 0]
    for number in range(30):
        told = sorted(one[f"in/{number}.npy"] for one in outcomes)
        assert told == ["already done", "already done", "done"]
        product = np.load(place / f"out/{number}.result.npy") @ draw(2, 3, 3, seed=number)
        assert np.allclose(product, np.eye(3))
    assert len(os.listdir(place / "out")) == 60


@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM", "SIGUSR1"])
def test_a_run_waits_for_another_and_takes_over_if_that_ends(place, checked_kernels, ending):
    unit = place.generate_steady("a.wu", 2)
    place.ebbwork("pause", "--state-dir", "first")
    first = place.start("run", unit, "--state-dir", "first")
    assert "waiting: ebbwork pause" in first.stderr.readline()
    second = place.start("run", unit, "--json")
    assert "waiting for another `ebbwork run`" in second.stderr.readline()
    for pid in (first.pid, *place.processes()):
        os.kill(pid, signal.Signals[ending])
    assert first.wait() == (-9 if ending == "SIGKILL" else 130)
    assert statuses(second.communicate()[0]) == {str(unit): "done"} and second.returncode == 0


def test_what_is_done_is_known_on_a_file_system_without_extended_attributes(place):
    np.save(place / "a.npy", draw(2, 3, 3))
    (place / "out").mkdir()
    script = 'mount -t ramfs none out && "$@" --state-dir 1 >/dev/null && "$@" --state-dir 2'
    words = [place.bin / "ebbwork", *command("inverse", "a.npy"), "-o", "out", "--json"]
    run = place.spawn([*unshared("--mount"), "sh", "-c", script, "sh", *words])
    assert statuses(run.communicate()[0]) == {"a.npy": "already done"}


def test_a_batch_job_keeps_to_its_cpus_and_has_a_dispatcher_of_its_own(place):
    place.ebbwork("pause", "--state-dir", place.state)
    for job in ("1", "2"):
        variables = place.environment | {"SLURM_JOB_ID": job, "SLURM_CPUS_PER_TASK": "1"}
        place.start("run", place.generate(f"{job}.wu"), env=variables)
    wait_for(lambda: [one["pool_cpus"] for one in place.status()] == [1, 1], "two pools of 1 CPU")
