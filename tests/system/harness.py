"""Starts the built executables, and watches them through /proc."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("EBBWORK_BIN", ROOT / "build/bin"))

# For things that take a moment. Only a broken build, or a swamped machine, comes near it.
PATIENCE_S = 120


def shared_multibeam():
    return Path(os.environ.get("EBBWORK_SHARED", ROOT.parent / "shared")).resolve() / "multibeam"


def wait_for(condition, what, timeout=PATIENCE_S):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return value


def read_proc(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def processes_mentioning(folder, program):
    """The live processes of a program that have `folder` on their command line."""
    return [
        int(entry.name)
        for entry in Path("/proc").glob("[0-9]*")
        if read_proc(entry.name, "comm").startswith(program)
        and f"{folder}/" in read_proc(entry.name, "cmdline")
    ]


def worker_threads(pid):
    with contextlib.suppress(FileNotFoundError):
        threads = map(int, os.listdir(f"/proc/{pid}/task"))
        return [t for t in threads if read_proc(pid, f"task/{t}/comm") == "ebbwork-worker\n"]
    return []


def cpu_seconds(pid):
    fields = read_proc(pid, "stat").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def reference_verdict(expected, actual):
    """The exit status and the last line of the shared data's own checker."""
    checker = [sys.executable, shared_multibeam() / "compare.py", expected, actual]
    done = subprocess.run(checker, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout.splitlines()[-1]


class Workplace:
    """A folder with a state directory of its own, and the processes started for it."""

    def __init__(self, folder):
        self.folder = folder
        self.state = folder / "state"
        self.started = []

    def __truediv__(self, name):
        return self.folder / name

    def spawn(self, command, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        defaults = {"cwd": self.folder, "text": True, "start_new_session": True, **pipes}
        process = subprocess.Popen([str(word) for word in command], **defaults | options)
        self.started.append(process)
        return process

    def start(self, *arguments, **options):
        return self.spawn([BIN / "ebbwork", *arguments, "--state-dir", self.state], **options)

    def ebbwork(self, *arguments, status=0, timeout=PATIENCE_S, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=timeout)
        assert status is None or process.returncode == status, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def generate(self, name, size="tiny", seed=1):
        self.ebbwork("generate", "-o", name, "--size", size, "--seed", seed)
        return self / name

    def start_stub(self, slot, unit, *arguments):
        (self / slot).mkdir(exist_ok=True)
        (self / slot / "work_unit.sah").write_bytes(unit.read_bytes())
        command = [BIN / "ebbwork-stub", "--state-dir", self.state, *arguments]
        return self.spawn(command, cwd=self / slot)

    def dispatchers(self):
        return processes_mentioning(self.folder, "boinc-ebbwork")

    def stubs(self):
        return processes_mentioning(self.folder, "ebbwork-stub")

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()
        # Only processes that this test caused have its folder on their command line.
        for find in (self.stubs, self.dispatchers):
            for pid in find():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
