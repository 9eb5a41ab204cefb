"""Code that never ends, and a dispatcher that is frozen when no stub is there to see it."""

import os
import signal
import time

import pytest
from harness import cpu_seconds, has_ended, wait_for, wait_for_workers, worker_threads
from slot_harness import WaywardTask


def stands_still(pid):
    before = cpu_seconds(pid)
    time.sleep(1)
    return cpu_seconds(pid) - before < 0.05


@pytest.mark.parametrize("deed", ["open=dawdle", "slice=dawdle"])
def test_a_suspend_stops_a_long_piece_of_work_and_frees_its_cpu(place, deed):
    task = WaywardTask(place, "long", 1000, deed, ncpus=1).start()
    dispatcher = place.dispatcher()
    wait_for(lambda: cpu_seconds(dispatcher) > 1, "it to be under way")
    task.order("suspend")
    wait_for(lambda: stands_still(dispatcher), "it to stop")
    wait_for(lambda: not worker_threads(dispatcher), "its thread to be no worker")
    WaywardTask(place, "other", 100, ncpus=1).start().expect_success()
    task.order("resume")
    before = cpu_seconds(dispatcher)
    wait_for(lambda: cpu_seconds(dispatcher) > before + 0.5, "it to go on")
    wait_for_workers(dispatcher, 1)
    assert place.dispatcher() == dispatcher


@pytest.mark.parametrize("deed", ["open=dawdle", "slice=dawdle"])
def test_a_long_piece_of_work_ends_with_its_task_and_disturbs_no_other(place, deed):
    other = WaywardTask(place, "other", 10**6, ncpus=0.01).start()
    task = WaywardTask(place, "long", 1000, deed, ncpus=1).start()
    dispatcher = place.dispatcher()
    wait_for(lambda: cpu_seconds(dispatcher) > 1, "it to be under way")
    task.order("abort")
    wait_for(lambda: stands_still(dispatcher), "it to stop")
    other.advance()
    assert place.dispatcher() == dispatcher


@pytest.mark.parametrize("deed", ["slice=spin", "commit=spin"])
def test_code_that_never_returns_stops_soon_after_its_task(place, deed):
    other = WaywardTask(place, "other", 10**6).start()
    other.advance()
    culprit = WaywardTask(place, "culprit", 1000, deed, ncpus=1).start()
    dispatcher = place.dispatcher()
    wait_for(lambda: cpu_seconds(dispatcher) > 2, "both to run")
    culprit.order("abort")
    wait_for(lambda: has_ended(dispatcher), "the dispatcher to make way")
    wait_for(lambda: "starting another" in other.notes(), "the other task to go on")
    other.advance()
    assert "its code runs on" in (place.state / "dispatcher.log").read_text()


def test_a_dispatcher_that_is_frozen_after_its_last_task_still_leaves(place):
    task = WaywardTask(place, "a", 10**6).start()
    task.advance()
    dispatcher = place.dispatcher()
    os.kill(dispatcher, signal.SIGSTOP)
    task.stub.kill()
    wait_for(lambda: has_ended(dispatcher), "it to leave")
