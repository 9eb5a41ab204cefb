"""The options and outcomes of `run`, and `status` while a task runs."""

import json
import os
import signal

import pytest
from released_harness import GAPS, MATRICES, NUMBER, Each, Either, expect, wait_for

INVERT = ("--set", "op=inverse")
TASK = {"name": str, "app": "multibeam", "fraction_done": NUMBER, "cpu_s": NUMBER,
        "fraction_per_s": NUMBER, "time_left_s": Either(NUMBER, None), "granted_cpus": 2,
        "granted_gpu": None}


def test_a_folder_gives_its_inputs_and_a_bad_one_fails_alone(home):
    home.use_normal_priority()
    home.copy(MATRICES, "in/good.npy")
    home.write("in/bad.npy", "no array")
    home.write("in/notes.txt", "not an input")
    found = home.json("run", "in", "--app", "linalg", *INVERT, "--output", "new/out", status=2)
    tasks = {task["input"]: task for task in found["tasks"]}
    assert sorted(tasks) == ["in/bad.npy", "in/good.npy"]
    outputs = ["new/out/good.result.npy", "new/out/good.status.npy"]
    expect(tasks["in/good.npy"], {"status": "done", "result": outputs[0], "outputs": outputs})
    expect(tasks["in/bad.npy"], {"status": "failed", "error": str})
    assert "bad.npy" in tasks["in/bad.npy"]["error"] and "result" not in tasks["in/bad.npy"]
    assert all((home / name).is_file() for name in outputs)


def test_what_is_done_is_skipped_until_its_result_changes(home):
    home.use_normal_priority()
    home.copy(MATRICES, "a.npy")

    def run():
        return home.json("run", "a.npy", *INVERT, confined=False)["tasks"][0]["status"]

    assert [run(), run()] == ["done", "already done"]
    home.write("a.result.npy", "changed")
    assert run() == "done" and (home / "a.result.npy").read_bytes().startswith(b"\x93NUMPY")


def test_a_profile_serves_one_run_alone(home):
    home.ebbwork("rules", "use", home.write("stop.rules", "pause()"))
    run = home.ebbwork("run", MATRICES, *INVERT, "--rules", "full-speed", "--profile", "-o", "out")
    assert run.stdout and (home / "out/matrices.result.npy").exists()
    assert (home.state / "active.rules").read_text() == "pause()"


@pytest.mark.parametrize("options", [
    ["absent.wu"], [MATRICES, "--app", "no-such-app"], [MATRICES, *INVERT, "--threads", 0],
    [MATRICES, *INVERT, "--gpu", 999], [MATRICES, "--set", "op=no-such-operation"],
    [MATRICES, *INVERT, "--rules", "absent.rules"],
])
def test_run_refuses_bad_input(home, options):
    home.use_normal_priority()
    assert home.ebbwork("run", *options, status=2).stderr


def test_status_follows_a_task_through_rules_a_pause_and_ctrl_c(home):
    home.ebbwork("generate", "-o", "long.wu", "--size", "large")
    rules = home.write("own.rules", "priority = normal\nnumthreads = 1\nsetThrottle(all, 50%)\n")
    run = home.start("run", "long.wu", "--threads", 2, "--rules", rules, "-o", "out", "--json")
    running = {"state": "running", "allowed_cpus": 0.5, "devices": ["cpu"]}
    dispatcher = home.await_dispatcher({"tasks": [{"state": "running", "allowed_cpus": 0.5}]})
    expect(dispatcher, {"state_dir": str(home.state), "pid": int, "pool_cpus": 2, "workers": int,
                        "gpus": [], "tasks": [TASK | running | {"name": "long"}],
                        "rules": {"file": str(rules), "throttle": {"multibeam": 50},
                                  "numthreads": 1, "priority": "normal", "set_by": Each(dict)}})
    assert os.path.exists(f"/proc/{dispatcher['pid']}")

    home.ebbwork("pause", "1h")
    paused = {"state": "paused", "allowed_cpus": 0, "devices": []}
    home.await_dispatcher({"tasks": [TASK | paused]})
    wait_for(lambda: "long" in home.ebbwork("status", status=None).stdout, "the task's line")

    os.replace(home.write("next.rules", "priority = normal\nsetThrottle(all, 10%)\n"), rules)
    home.ebbwork("resume")
    home.await_dispatcher({"tasks": [{"state": "running"}],
                           "rules": {"throttle": {"multibeam": 10}, "error": None}})
    os.replace(home.write("next.rules", "setThrottle(all, 140%)\n"), rules)
    home.await_dispatcher({"rules": {"throttle": {"multibeam": 10}, "error": str}})

    run.send_signal(signal.SIGINT)
    expect(json.loads(home.finish(run, 130).stdout), {"tasks": [{"status": "interrupted"}]})
    assert not (home / "out/long.result.sah").exists()


def test_ctrl_c_keeps_the_work_in_a_hidden_folder(home):
    def fraction_done():
        return sum(task["fraction_done"] for one in home.dispatchers() for task in one["tasks"])

    home.program = GAPS
    home.write(home.state / "active.rules", "priority = normal\nsetThrottle(all, 20%)\n")
    run = home.start("run", home.write("a.range", "0 1e12"), "--threads", 1, "-o", "out")
    wait_for(fraction_done, "progress")
    run.send_signal(signal.SIGINT)
    home.finish(run, 130)
    assert list(home.folder.glob("out/.ebbwork-*/*"))


def test_status_shows_a_granted_gpu(home, pocl):
    home.write(home.state / "active.rules", "pause()\nexcludeGPU(all)\n")
    home.start("run", MATRICES, *INVERT, "--threads", 0, "--gpu", pocl)
    gpu = {"number": pocl, "name": str, "state": "excluded", "pid": Either(int, None),
           "queues": int, "faults": 0, "last_fault": str, "retry_in_s": 0}
    task = {"state": "paused", "granted_gpu": {"type": str, "device": pocl, "share": 1}}
    home.await_dispatcher({"gpus": [gpu], "tasks": [task]})


def test_watching_prints_json_on_one_line_each_time(home):
    watcher = home.start("status", "--watch", "--json")
    wait_for(lambda: (watcher.log / "out").read_text().count("\n") >= 2, "two lines")
    watcher.send_signal(signal.SIGINT)
    lines = home.finish(watcher, None).stdout.splitlines()
    expect([json.loads(line) for line in lines], Each({"dispatchers": [], "dormant": []}))
