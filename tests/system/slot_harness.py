"""Plays the BOINC client's part for single stubs, with more control than a real one gives."""

import mmap
import os
import re
import shutil
import signal
import time

from harness import BIN, latest_checkpoint, wait_for

ACCOUNT_KEY = "0123456789abcdef"
WAYWARD = BIN.parent / "tests/wayward"

# The API's shared memory has eight channels, each a byte that says "full" and then a message.
CHANNEL = 1024
ORDERS, REPORTS = 0, 5 * CHANNEL


def furnish_slot(place, slot, fields):
    """With the files that make the BOINC API believe in a client."""
    slot.mkdir(parents=True, exist_ok=True)
    (place / "projects/p").mkdir(parents=True, exist_ok=True)
    fields = {
        "result_name": "t",
        "boinc_dir": place.folder,
        "project_dir": place / "projects/p",
        "authenticator": ACCOUNT_KEY,
        "shm_key": -1,
        # Without it, the API wants heartbeats, and ends the stub after 30 s without one.
        "client_pid": os.getpid(),
        **fields,
    }
    lines = "".join(f"<{tag}>{value}</{tag}>\n" for tag, value in fields.items())
    (slot / "init_data.xml").write_text(f"<app_init_data>\n{lines}</app_init_data>\n")
    (slot / "boinc_mmap_file").write_bytes(bytes(8 * CHANNEL))


def saved_steps(slot, name):
    """They follow a checkpoint's first line, its format and the hash of its input."""
    checkpoint = latest_checkpoint(slot, name) or b""
    return int.from_bytes(checkpoint.partition(b"\n")[2][12:20], "little")


class Task:
    """A slot, and the stub that runs in it. It saves a checkpoint every second."""

    def __init__(self, place, name, *arguments, slots="slots", **fields):
        self.place = place
        self.name = name
        self.slot = place / slots / name
        self.command = [place.bin / "ebbwork-stub", "--state-dir", place.state, *arguments]
        self.fields = {"result_name": name, "checkpoint_period": 1} | fields
        self.fraction = self.memory_bytes = 0
        self.stub = None
        furnish_slot(place, self.slot, self.fields)
        with open(self.slot / "boinc_mmap_file", "r+b") as file:
            self.channels = mmap.mmap(file.fileno(), 0)

    def start(self, *wrapper):
        self.channels[:] = bytes(len(self.channels))
        (self.slot / "boinc_temporary_exit").unlink(missing_ok=True)
        self.stub = self.place.spawn([*wrapper, *self.command], cwd=self.slot, stdout=None)
        self.stub.stderr.close()
        return self

    def order(self, word):
        self.channels.seek(ORDERS + 1)
        self.channels.write(f"<{word}/>\0".encode())
        self.channels[ORDERS] = 1

    def take_report(self):
        """The fraction done, if the stub has reported since the last call: twice a second."""
        if not self.channels[REPORTS]:
            return None
        self.channels.seek(REPORTS)
        message = self.channels.read(CHANNEL).partition(b"\0")[0]
        fields = {tag: float(value) for tag, value in re.findall(rb"<(\w+)>(.*?)<", message)}
        self.channels[REPORTS] = 0
        self.fraction = fields.get(b"fraction_done", 0)
        self.memory_bytes = fields.get(b"wss", 0)
        return self.fraction

    def advance(self):
        self.take_report()
        before = self.fraction
        wait_for(lambda: (self.take_report() or 0) > before, f"progress of {self.name}")

    def await_checkpoints(self):
        """Both with some work done. On a busy machine, a task's first ones may have none."""
        names = "ebbwork.checkpoint", "ebbwork.checkpoint.old"
        wait_for(lambda: all(saved_steps(self.slot, name) for name in names), "two checkpoints")

    def wait(self):
        def has_ended():
            self.take_report()
            return self.stub.poll() is not None

        wait_for(has_ended, f"the end of {self.name}")
        return self.stub.returncode

    def read(self, name):
        path = self.slot / name
        return path.read_text() if path.exists() else ""

    def notes(self):
        return self.read("stderr.txt")

    def finished(self):
        return (self.slot / "boinc_finish_called").exists()


class UnitTask(Task):
    def __init__(self, place, name, unit, *arguments, **fields):
        super().__init__(place, name, *arguments, **fields)
        shutil.copy(unit, self.slot / "work_unit.sah")


class WaywardTask(Task):
    """Of tests/support/wayward_dispatcher.cpp. By default it takes `steps` / 200 seconds."""

    def __init__(self, place, name, steps, *options, **fields):
        place.bin = WAYWARD
        settings = [word for option in options for word in ("--set", option)]
        super().__init__(place, name, *settings, **{"ncpus": 0.2} | fields)
        self.steps = steps
        (self.slot / "steps").write_text(str(steps))

    def expect_success(self):
        assert self.wait() == 0 and self.finished(), self.notes()
        assert self.read("lines") == "".join(f"{step:99}\n" for step in range(self.steps))
        assert self.read("total") == str(sum(range(self.steps)))
        assert not [*self.slot.glob("*.part"), *self.slot.glob("*.tmp")]


def kill_and_resume(place, tasks):
    """Kills the tasks' dispatcher. Returns the seconds until the next has run slices of each."""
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
        return sum(t["fraction_done"] > opened_at.get(t["name"], 1) for t in new) == len(tasks)

    wait_for(slices_are_run, "work to resume")
    return time.monotonic() - start
