"""Which stubs share a dispatcher, and what one run passes on to the next through it."""

import os
import time

import pytest
from slot_harness import WaywardTask


@pytest.mark.parametrize("limit", ["--fsize=4000:", "--cpu=100:", "--nofile=99"])
def test_a_task_is_not_bound_by_the_limits_of_an_earlier_one(place, limit):
    WaywardTask(place, "limited", 10**6, ncpus=0.001).start("prlimit", limit)
    place.dispatcher()
    WaywardTask(place, "free", 100, ncpus=1).start().expect_success()
    assert (place.state / "dispatcher.log").read_text().count(" starts\n") == 2


def test_sockets_from_before_a_reboot_are_removed_in_the_end(place):
    place.state.mkdir()
    old, recent = (place.state / f"{boot}-0123456789abcdef.socket" for boot in "01")
    for path, days in [(old, 30), (recent, 20)]:
        path.touch()
        os.utime(path, (time.time() - days * 86400,) * 2)
    WaywardTask(place, "a", 10, ncpus=1).start().expect_success()
    assert recent.exists() and not old.exists()
