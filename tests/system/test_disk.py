"""Disks that are really full or read-only: small ones, in a mount namespace of the test's own."""

import ctypes
import os
import subprocess
from pathlib import Path

import pytest
from harness import wait_for
from slot_harness import WaywardTask

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000


@pytest.fixture(scope="module")
def own_mounts():
    unshare, user, group = ctypes.CDLL(None).unshare, os.geteuid(), os.getegid()
    if unshare(CLONE_NEWNS) != 0:
        if unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0:
            pytest.skip("this user may not make a mount namespace")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"0 {user} 1")
        Path("/proc/self/gid_map").write_text(f"0 {group} 1")
    if subprocess.run(["mount", "--make-rprivate", "/"], check=False).returncode != 0:
        pytest.skip("this user may not mount anything")


class Disk:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder], check=True)

    def fill(self):
        with pytest.raises(OSError, match="No space left"):
            (self.folder / "ballast").write_bytes(bytes(3 << 20))

    def make_room(self):
        (self.folder / "ballast").unlink()

    def remount(self, mode):
        subprocess.run(["mount", "-o", f"remount,bind,{mode}", self.folder], check=True)


@pytest.fixture
def disk(own_mounts, place):
    yield Disk(place / "disk")
    subprocess.run(["umount", "--lazy", place / "disk"], check=True)


def test_a_full_slot_fails_no_task_under_the_client(place, disk):
    task = WaywardTask(place, "a", 800, slots="disk").start()
    task.await_checkpoints()
    disk.fill()
    log = place.state / "dispatcher.log"
    wait_for(lambda: "task a: lines: cannot write" in log.read_text(), "a write to fail")
    disk.make_room()
    assert task.wait() == 0 and not task.finished()
    assert "No space left" in task.read("boinc_temporary_exit")
    task.start().expect_success()
    assert "resuming from" in task.notes()


def test_a_run_on_a_full_disk_says_so_and_resumes_later(place, disk):
    unit = place.generate_steady("a.wu", 8)
    place.ebbwork("run", unit)
    run = place.start("run", unit, "-o", "disk")
    wait_for(lambda: place.fraction_done("a") > 0.2, "progress")
    run.terminate()
    run.wait()
    disk.fill()
    failed = place.ebbwork("run", unit, "-o", "disk", status=1)
    assert "No space left on device; run again to resume" in failed.stderr
    assert not (place / "disk/a.result.sah").exists()
    disk.make_room()
    assert "resuming from" in place.ebbwork("run", unit, "-o", "disk").stderr
    assert (place / "disk/a.result.sah").read_bytes() == (place / "a.result.sah").read_bytes()


def test_a_full_state_directory_costs_no_result(place, disk):
    unit = place.generate("a.wu")
    place.ebbwork("run", unit)
    disk.fill()
    place.ebbwork("run", unit, "-o", "out", "--state-dir", "disk")
    assert (place / "out/a.result.sah").read_bytes() == (place / "a.result.sah").read_bytes()


@pytest.mark.parametrize("flag", ["-o", "--state-dir"])
def test_a_read_only_disk_gets_one_clear_line(place, disk, flag):
    disk.remount("ro")
    run = place.ebbwork("run", place.generate("a.wu"), flag, "disk", status=None)
    assert run.returncode in (1, 2)
    assert "Read-only file system" in run.stderr and len(run.stderr.splitlines()) == 1


def test_a_read_only_state_directory_fails_no_task_under_the_client(place, disk):
    disk.remount("ro")
    place.state = disk.folder
    task = WaywardTask(place, "a", 100).start()
    assert task.wait() == 0 and "Read-only" in task.read("boinc_temporary_exit")
    disk.remount("rw")
    task.start().expect_success()
