"""One task's or peer's fault harms no other. These need only the wayward app's executables."""

import contextlib
import os
import random
import resource
import shutil
import signal
import socket
import struct
import time

import pytest
from harness import PATIENCE_S, SANITIZERS, memory_kib, wait_for
from slot_harness import WAYWARD, WaywardTask

VERSION = 11
HELLO, SAVE_CHECKPOINT, ASK_STATUS, PING = b"\x00" + bytes(24), b"\x04", b"\x0b", b"\x0e"


def allow_crashes(place):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for sanitizer in SANITIZERS:
        place.environment[sanitizer] += ":handle_segv=0"


def test_tasks_that_crash_the_dispatcher_fail_alone(place):
    allow_crashes(place)
    others = [WaywardTask(place, f"sound{i}", 800).start() for i in range(3)]
    others[0].advance()
    causes = {
        "open=abort": "Aborted",
        "slice=segv": "Segmentation fault",
        "commit=abort": "Aborted",
        "save=segv": "Segmentation fault",
    }
    culprits = {deed: WaywardTask(place, deed, 10**6, deed).start() for deed in causes}
    for deed, culprit in culprits.items():
        assert culprit.wait() == 1
        assert f"crashed its dispatcher ({causes[deed]}), and does so every" in culprit.notes()
    for task in others:
        task.expect_success()
        assert "crashed" not in task.notes()


def test_a_stack_overflow_is_traced_to_its_task(place):
    if WAYWARD.parents[1].name == "build-threads":
        pytest.skip("ThreadSanitizer's own record of the calls overflows first")
    allow_crashes(place)
    culprit = WaywardTask(place, "culprit", 1000, "slice=overflow", ncpus=1).start()
    assert culprit.wait() == 1 and "crashed its dispatcher" in culprit.notes()


def test_a_task_that_gets_the_dispatcher_killed_is_set_apart_and_stays_so(place):
    other = WaywardTask(place, "sound", 600).start()
    other.advance()
    suspect = WaywardTask(place, "suspect", 1000, "open=kill").start()
    assert suspect.wait() == 0 and "keeps stopping" in suspect.read("boinc_temporary_exit")
    other.expect_success()
    assert (suspect.slot / "ebbwork.isolated").exists()


def test_a_crash_that_is_sent_from_outside_is_blamed_on_no_task(place):
    allow_crashes(place)
    task = WaywardTask(place, "a", 3000, ncpus=1).start()
    task.advance()
    os.kill(place.dispatcher(), signal.SIGABRT)
    task.expect_success()
    assert "starting another" in task.notes() and "crashed" not in task.notes()


def test_a_frozen_dispatcher_is_replaced(place):
    task = WaywardTask(place, "a", 1500).start()
    task.await_checkpoints()
    frozen = place.dispatcher()
    os.kill(frozen, signal.SIGSTOP)
    task.expect_success()
    assert "does not answer" in task.notes() and "resuming from" in task.notes()
    assert frozen not in place.dispatchers()


def test_the_task_of_a_frozen_stub_waits_for_it(place):
    task, other = (WaywardTask(place, name, 800).start() for name in ("a", "b"))
    task.advance()
    task.stub.send_signal(signal.SIGSTOP)
    other.expect_success()
    assert task.read("lines.part").count("\n") < task.steps
    task.stub.send_signal(signal.SIGCONT)
    task.expect_success()


def test_tasks_meet_again_after_the_state_directory_is_deleted(place):
    first = WaywardTask(place, "a", 800).start()
    first.advance()
    old = place.dispatcher()
    shutil.rmtree(place.state)
    second = WaywardTask(place, "b", 400).start()
    wait_for(lambda: old not in place.dispatchers(), "the first dispatcher to make way")
    first.expect_success()
    second.expect_success()
    assert "resuming from" in first.notes()


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_a_task_goes_back_to_its_last_good_checkpoint(place):
    latest, old = "ebbwork.checkpoint", "ebbwork.checkpoint.old"
    foreign = WaywardTask(place, "foreign", 1201).start()
    harms = {
        "flipped": lambda slot: flip_a_bit(slot / latest),
        "emptied": lambda slot: (slot / latest).write_bytes(b""),
        "huge": lambda slot: os.truncate(slot / latest, 1 << 31),
        "swapped": lambda slot: shutil.copy(foreign.slot / old, slot / latest),
        "both": lambda slot: [flip_a_bit(slot / name) for name in (latest, old)],
        "output": lambda slot: (slot / "lines.part").write_text("x"),
    }
    tasks = {name: WaywardTask(place, name, 1200).start() for name in harms}
    for task in (foreign, *tasks.values()):
        task.await_checkpoints()
        task.order("quit")
    for task in (foreign, *tasks.values()):
        assert task.wait() == 0
    for name, task in tasks.items():
        harms[name](task.slot)
        task.start()
    for name, task in tasks.items():
        task.expect_success()
        afresh = name in ("both", "output")
        assert "going further back, as the checkpoint is unusable" in task.notes()
        assert ("starting from the beginning" in task.notes()) == afresh
        assert ("resuming from" in task.notes()) != afresh
    assert "it belongs to another input" in tasks["swapped"].notes()


def frame(body, version=VERSION, size=None):
    return struct.pack("<HHI", version, 0, len(body) if size is None else size) + body


def connect(place):
    (path,) = place.state.glob("*.socket")
    folder = os.open(path.parent, os.O_PATH)
    peer = socket.socket(socket.AF_UNIX)
    peer.connect(f"/proc/self/fd/{folder}/{path.name}")
    os.close(folder)
    peer.settimeout(PATIENCE_S)
    return peer


def last_words(place, message):
    """What the dispatcher says before it hangs up."""
    words = b""
    with connect(place) as peer, contextlib.suppress(ConnectionResetError):
        peer.sendall(message)
        while more := peer.recv(4096):
            words += more
    return words


def test_no_abuse_of_the_socket_stalls_a_task(place):
    task = WaywardTask(place, "a", 10**6).start()
    task.advance()
    dispatcher = place.dispatcher()
    for message, complaint in [
        (random.Random(1).randbytes(3000), b"protocol version"),
        (frame(HELLO, VERSION + 1), b"speaks protocol version 12, not 11"),
        (frame(b"", size=2**32 - 1), b"too large"),
        (frame(b"", size=1 << 20), b"too large"),
        (frame(b"\xff"), b"damaged"),
        (frame(HELLO[:-1]), b"damaged"),
        (frame(HELLO) * 2, b"only one task"),
        (frame(ASK_STATUS) * 2, b"only once"),
    ]:
        assert complaint in last_words(place, message)

    half_sent = connect(place)
    half_sent.sendall(frame(HELLO) + frame(b"a start", size=200 << 20))
    silent = [connect(place) for _ in range(400)]
    assert silent[0].recv(1) == b""
    before = memory_kib(dispatcher, "RssAnon")
    with connect(place) as deaf:
        deaf.sendall(frame(HELLO))
        task.take_report()
        start, end = task.fraction, time.monotonic() + PATIENCE_S
        while (task.take_report() or 0) <= start + 100 / task.steps:
            assert time.monotonic() < end
            deaf.sendall((frame(PING) + frame(SAVE_CHECKPOINT)) * 100)
    # Sanitizers keep what has been freed.
    if WAYWARD.parents[1].name == "build":
        assert memory_kib(dispatcher, "RssAnon") < before + 4096
    WaywardTask(place, "b", 10).start().expect_success()
    assert place.dispatcher() == dispatcher
