"""Many tasks at once, many in a row, and a dispatcher's death."""

import os
import signal
import statistics
import subprocess
import time

from harness import memory_kib, wait_for
from slot_harness import UnitTask


def short_unit(place):
    unit = place.generate_steady("a.wu", 0.05)
    place.ebbwork("run", unit, "--state-dir", "undisturbed")
    wait_for(lambda: not place.dispatchers(), "that dispatcher to leave")
    return unit, (place / "a.result.sah").read_bytes()


def test_256_stubs_that_start_at_once_share_one_dispatcher(place):
    unit, expected = short_unit(place)
    gate, opener = os.pipe()
    stubs = []
    for slot in range(256):
        (place / str(slot)).mkdir()
        os.link(unit, place / f"{slot}/work_unit.sah")
        command = ["sh", "-c", 'read -r _; exec "$0"', place.bin / "ebbwork-stub"]
        streams = {"stdin": gate, "stdout": None, "stderr": None}
        stubs.append(place.spawn(command, cwd=place / str(slot), **streams))
    os.close(opener)
    assert [stub.wait(900) for stub in stubs] == [0] * 256
    assert all((place / f"{slot}/result.sah").read_bytes() == expected for slot in range(256))
    assert (place.state / "dispatcher.log").read_text().count("boinc-ebbwork") == 1


def test_2000_tasks_leave_nothing_behind(place):
    unit, expected = short_unit(place)
    (place / "in").mkdir()
    # Long names fill the log.
    for number in range(2000):
        os.link(unit, place / "in" / f"{number:0230}.wu")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    run = place.start("run", "in", "-o", "out", **quiet)
    pid = place.dispatcher()
    samples = []
    while run.poll() is None:
        counts = (len(os.listdir(f"/proc/{pid}/{what}")) for what in ("fd", "task"))
        samples.append((memory_kib(pid, "VmRSS"), *counts))
        time.sleep(0.05)
    assert run.returncode == 0
    assert [path.read_bytes() == expected for path in (place / "out").iterdir()] == [True] * 2000

    fifth = len(samples) // 5
    early, late = (
        [statistics.median(column) for column in zip(*part)]
        for part in (samples[fifth:][:fifth], samples[-fifth:])
    )
    sizes = {path.name: path.stat().st_size for path in place.state.iterdir()}
    print(f"KiB, descriptors and threads: {early}, then {late}; state: {sizes}")
    assert late[0] < early[0] + 2048 and late[1] <= early[1] + 3 and late[2] <= early[2]
    assert "dispatcher.1.log" in sizes and len(sizes) < 10 and max(sizes.values()) <= 1 << 20


def test_work_resumes_within_two_seconds_of_a_kill(place):
    unit = place.generate("a.wu", "large")
    tasks = [UnitTask(place, name, unit).start() for name in "ab"]
    delays = []
    for _ in range(20):
        # A task that loses five dispatchers without getting further would get one of its own.
        for task in tasks:
            furthest = task.fraction
            wait_for(lambda: (task.take_report() or 0) > furthest, "new progress")
        opened_at = {}
        killed, start = place.dispatcher(), time.monotonic()
        os.kill(killed, signal.SIGKILL)

        def slices_are_run():
            new = [t for one in place.status() if one["pid"] != killed for t in one["tasks"]]
            for task in (task for task in new if task["fraction_done"] > 0):
                opened_at.setdefault(task["name"], task["fraction_done"])
            return sum(t["fraction_done"] > opened_at.get(t["name"], 1) for t in new) == 2

        wait_for(slices_are_run, "work to resume")
        delays.append(time.monotonic() - start)
    print(f"resumed after {statistics.median(delays):.2f} s, and at worst {max(delays):.2f} s")
    assert max(delays) < 2
