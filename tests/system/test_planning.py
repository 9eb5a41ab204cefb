"""What a dispatcher does about planning by itself."""

import json
import os
import shutil
import signal
import time

import pytest
from harness import BIN, descendants, read_proc, wait_for, worker_threads

ALL_RIGHT = f"[{'+' * 100}]100"
FAULTS = {
    "wrong": "wrong for noise: value 1 of 256",
    "tail": "wrong for noise: value 256 of 256",
    "overrun": "it writes past the end",
    "nan": "wrong for noise: value 2 of 256 is nan",
    "illegal": "it crashes: Illegal instruction",
    "hang": "it hangs",
}


def stored(place, records="plans"):
    wisdom = place.state / "wisdom.json"
    return json.loads(wisdom.read_text())[records] if wisdom.exists() else []


def log(place):
    return (place.state / "dispatcher.log").read_text()


@pytest.fixture
def faulty(place):
    """A place with a dispatcher whose likeliest variants are all faulty."""
    place.use_own_copy("bin")
    shutil.copy(BIN.parent / "tests/doubling-dispatcher", place.bin / "boinc-ebbwork")
    return place


def start_doubling(place, slot):
    (place / slot).mkdir()
    (place / slot / "in").write_text("x" * 100)
    return place.spawn([place.bin / "ebbwork-stub", "--nthreads", 2], cwd=place / slot)


def double(place, slot):
    assert start_doubling(place, slot).wait() == 0
    assert (place / slot / "out").read_text() == ALL_RIGHT


def test_faulty_variants_are_reported_and_never_chosen_and_the_dispatcher_lives(faulty):
    place = faulty
    double(place, "slot")
    for name, reason in FAULTS.items():
        assert f"doubling size=256: {name} is rejected: {reason}" in log(place)
    assert log(place).count("boinc-ebbwork") == 1, "it was started once"
    [plan] = stored(place)
    assert plan["winner"] == "boastful"
    assert {one["variant"] for one in stored(place, "rejections")} == set(FAULTS)

    # Wisdom from a machine on which such a variant passed is checked before its first use.
    wait_for(lambda: not place.dispatchers(), "the dispatcher to leave")
    plan |= {"winner": "illegal", "effort": "patient", "checked_on": "another host"}
    plan["variants"]["illegal"] = {"revision": 1}
    wisdom = {"format": "ebbwork wisdom", "version": 1, "plans": [plan], "rejections": []}
    (place.state / "wisdom.json").write_text(json.dumps(wisdom))
    double(place, "another slot")
    assert log(place).count("boinc-ebbwork") == 2
    [plan] = stored(place)
    assert plan["winner"] == "boastful"
    assert log(place).count("illegal is rejected") == 2


def await_hanging_trial(place):
    """Returns the dispatcher, and its tuning process."""
    [dispatcher] = wait_for(place.dispatchers, "the dispatcher")

    def hanging():
        pids = descendants(dispatcher)
        time.sleep(0.5)
        return len(pids) == 1 and pids == descendants(dispatcher) and pids

    return dispatcher, wait_for(hanging, "a tuning process that hangs")


def test_a_pause_ends_a_check_and_its_slice_runs_later(faulty):
    stub = start_doubling(faulty, "slot")
    dispatcher, _ = await_hanging_trial(faulty)
    faulty.ebbwork("pause")
    wait_for(lambda: not descendants(dispatcher) + worker_threads(dispatcher), "a standstill")
    assert "rejected" not in log(faulty)
    faulty.ebbwork("resume")
    assert stub.wait() == 0
    assert (faulty / "slot/out").read_text() == ALL_RIGHT


def test_trials_have_the_workers_priority_and_die_with_the_dispatcher(faulty):
    stub = start_doubling(faulty, "slot")
    dispatcher, pids = await_hanging_trial(faulty)
    assert [os.sched_getscheduler(pid) for pid in pids] == [os.SCHED_IDLE]
    stub.kill()
    os.kill(dispatcher, signal.SIGKILL)
    wait_for(lambda: not any(read_proc(pid, "cmdline") for pid in pids), "them to end")


@pytest.mark.slow
def test_a_long_task_gets_measured_plans(place):
    place.start_stub("slot", place.generate_steady("a.wu", 1000))
    wait_for(lambda: any(plan["effort"] == "measure" for plan in stored(place)), "a plan")
    assert "rejected" not in log(place)


def test_damaged_wisdom_stops_no_task(place):
    place.state.mkdir()
    (place.state / "wisdom.json").write_text('{"format": "ebbwork wisdom", "vers')
    place.ebbwork("run", place.generate("a.wu"))
    assert "set aside as wisdom.json.damaged" in log(place)
    assert stored(place)
