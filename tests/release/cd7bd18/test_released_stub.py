"""ebbwork-stub, by itself and under a stand-in for the client."""

import re

import pytest
from released_client import Client
from released_harness import MATRICES, STUB, UNIT

INVERT = ("--app", "linalg", "--set", "op=inverse")


def test_help_and_version(home):
    assert "--nthreads" in home.finish(home.spawn(STUB, "--help")).stdout
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", home.finish(home.spawn(STUB, "--version")).stdout)
    assert tuple(map(int, found.groups())) >= (0, 1, 0)


def test_an_unknown_option_is_noted_and_ignored(home):
    home.use_normal_priority()
    home.copy(MATRICES, "slot/matrices.npy")
    home.run_stub("slot", *INVERT, "-standalone", "--no-such-option")
    assert (home / "slot/result.npy").exists() and (home / "slot/status.npy").exists()
    assert "--no-such-option" in (home / "slot/stderr.txt").read_text()


@pytest.mark.parametrize("unit, options", [("no unit", []), (None, ["--nthreads", "none"])])
def test_a_bad_unit_or_command_line_exits_with_2(home, unit, options):
    home.use_normal_priority()
    home.write("slot/work_unit.sah", unit or UNIT.read_bytes())
    home.run_stub("slot", *options, status=2)
    assert not (home / "slot/result.sah").exists()


def test_its_options_reach_the_dispatcher(home):
    state = home / "elsewhere"
    home.state_dirs.add(state)
    home.copy(MATRICES, "slot/matrices.npy")
    rules = home.write("stop.rules", "pause()\n")
    home.start_stub("slot", *INVERT, "--task", "mine", "--nthreads", 3, "--rules", rules,
                    "--state-dir", state)
    task = {"name": "mine", "app": "linalg", "granted_cpus": 3, "state": "paused"}
    home.await_dispatcher({"tasks": [task], "rules": {"file": str(rules)}}, state)


def test_a_gpu_comes_without_a_cpu(home, pocl):
    home.ebbwork("pause")
    home.copy(MATRICES, "slot/matrices.npy")
    home.start_stub("slot", *INVERT, "--gpu", pocl)
    home.await_dispatcher({"tasks": [{"granted_cpus": 0, "granted_gpu": {"device": pocl}}]})


def test_the_client_grants_suspends_and_hears_of_the_end(home):
    state = home / "ebbwork/p"
    home.state_dirs.add(state)
    home.write(state / "active.rules", "priority = normal\nhandBackAfter = 1h\n")
    home.ebbwork("pause", "--state-dir", state)
    slot = home.copy(MATRICES, "slots/0/matrices.npy").parent
    client = Client(home, slot, ncpus=2)
    stub = home.start_stub(slot, *INVERT, "--nthreads", 5)
    home.await_dispatcher({"tasks": [{"name": "task_0", "granted_cpus": 2}]}, state)
    client.order("suspend")
    home.await_dispatcher({"tasks": [{"state": "suspended", "devices": []}]}, state)
    home.ebbwork("resume", "--state-dir", state)
    client.order("resume")
    home.finish(stub)
    assert (slot / "result.npy").exists() and (slot / "boinc_finish_called").exists()


def test_device_names_the_gpu_that_the_client_granted(home):
    home.write(home.state / "active.rules", "pause()\nhandBackAfter = 1h\n")
    slot = home.copy(MATRICES, "slots/0/matrices.npy").parent
    Client(home, slot, ncpus=1, gpu_type="NVIDIA", gpu_usage=0.5, gpu_device_num=-1)
    home.start_stub(slot, *INVERT, "--device", 3, "--state-dir", home.state)
    gpu = {"type": "NVIDIA", "device": 3, "share": 0.5}
    home.await_dispatcher({"tasks": [{"granted_gpu": gpu}]})


def test_a_long_pause_hands_the_grant_back(home):
    home.write(home.state / "active.rules",
               "priority = normal\npause()\nhandBackAfter = 0s\nreturnAfter = 1h\n")
    slot = home.copy(MATRICES, "slots/0/matrices.npy").parent
    Client(home, slot, ncpus=1)
    home.run_stub(slot, *INVERT, "--state-dir", home.state)
    assert int((slot / "boinc_temporary_exit").read_text().split()[0]) >= 3600
