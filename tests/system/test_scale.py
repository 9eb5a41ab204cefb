"""Many tasks at once, many in a row, and a dispatcher's death."""

import os
import statistics
import subprocess
import time

from harness import memory_kib, wait_for
from slot_harness import UnitTask, kill_and_resume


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


def test_work_resumes_after_each_of_twenty_kills(place):
    """`scripts/bench deadlines` measures how soon."""
    unit = place.generate_steady("a.wu", 1600)  # It must outlast the kills.
    tasks = [UnitTask(place, name, unit).start() for name in "ab"]
    for _ in range(20):
        kill_and_resume(place, tasks)
    for task in tasks:
        assert task.stub.poll() is None
        assert task.notes().count("starting another") == 20
