"""Starts the built executables, and watches them through /proc."""

import contextlib
import fnmatch
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import SkipTest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("EBBWORK_BIN", ROOT / "build/bin"))

# For things that take a moment. Only a broken build, or a swamped machine, comes near it.
PATIENCE_S = float(os.environ.get("EBBWORK_PATIENCE_S", 240))

SANITIZERS = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")

# Rules see the whole machine, so tests that run side by side each need a program of their own.
PROGRAM = f"XYZ{os.getpid()}"

EXAMPLE_RULES = f"""low_percent = 20;  high_percent = 100;
if isRunning({PROGRAM}) then
    setThrottle(multibeam, low_percent);
    excludeGPU(0);
    numthreads = 1;
else
    setThrottle(multibeam, high_percent);
    includeGPU(0);
    numthreads = 8;
endif
"""


def shared_multibeam():
    return Path(os.environ.get("EBBWORK_SHARED", ROOT.parent / "shared")).resolve() / "multibeam"


def faketime_library():
    for library in Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"):
        return library
    raise SkipTest("libfaketime is not installed; scripts/test does that for any slow group")


def with_fields(text, **fields):
    for tag, value in fields.items():
        text, count = re.subn(rf"<{tag}>[^<]*<", f"<{tag}>{value}<", text)
        assert count > 0
    return text


def wait_for(condition, what, timeout=PATIENCE_S):
    """A costly condition is tried less often, since its time is taken from idle-priority work."""
    deadline = time.monotonic() + timeout
    while True:
        start = time.monotonic()
        if value := condition():
            return value
        assert start < deadline, f"timed out waiting for {what}"
        time.sleep(min(max(10 * (time.monotonic() - start), 0.02), 0.25))


def expect_passes(output, patterns):
    """Of GoogleTest, which is also content when its filter matches nothing or all is skipped."""
    passed = re.findall(r"^\[       OK \] (\S+)", output, re.M)
    for pattern in patterns.split(":"):
        assert fnmatch.filter(passed, pattern), f"no test has passed that matches {pattern}"


def latest_checkpoint(slot, name="ebbwork.checkpoint"):
    """Nothing before the first, or while the next is being written."""
    with contextlib.suppress(FileNotFoundError):
        return (slot / name).read_bytes()


def read_proc(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def processes_within(folder, program):
    """The live processes of a program that work in `folder`, or have it on their command line."""

    def within(pid):
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/{pid}/cwd").startswith(f"{folder}/"):
                return True
        return f"{folder}/" in read_proc(pid, "cmdline")

    pids = (int(entry.name) for entry in Path("/proc").glob("[0-9]*"))
    return [pid for pid in pids if read_proc(pid, "comm").startswith(program) and within(pid)]


def send_signal(pid, number):
    """To a process that may just have ended."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def memory_kib(pid, field):
    return int(re.search(rf"{field}:\s*(\d+)", read_proc(pid, "status"))[1])


def worker_threads(pid):
    with contextlib.suppress(FileNotFoundError):
        threads = map(int, os.listdir(f"/proc/{pid}/task"))
        return [t for t in threads if read_proc(pid, f"task/{t}/comm") == "ebbwork-worker\n"]
    return []


def wait_for_workers(pid, count):
    """One look may find too many: any thread that a worker starts has its name for a moment."""
    return wait_for(lambda: len(found := worker_threads(pid)) == count and found, "the workers")


def stat_fields(pid):
    """From the third, the state, on."""
    return read_proc(pid, "stat").rpartition(")")[2].split()


def has_ended(pid):
    return stat_fields(pid)[:1] in ([], ["Z"])


def descendants(pid, parents=None):
    """Of a dispatcher: its tuning processes and GPU processes, and any children of those.

    A caller that asks often passes the same dict as `parents`, so only new processes are read.
    """
    parents = {} if parents is None else parents
    pids = {int(name) for name in os.listdir("/proc") if name.isdigit()}
    for gone in parents.keys() - pids:
        del parents[gone]
    parents |= {one: int(fields[1]) for one in pids - set(parents) if (fields := stat_fields(one))}
    return sorted(one for one, parent in parents.items() if pid in (parent, parents.get(parent)))


def cpu_seconds(pid):
    """With that of its descendants, living and dead."""
    ticks = [int(field) for one in (pid, *descendants(pid)) for field in stat_fields(one)[11:15]]
    return sum(ticks) / os.sysconf("SC_CLK_TCK")


def cpus_used(pid, work_s=0.3):
    """Other load on the machine can only lower it."""
    start, before = time.monotonic(), cpu_seconds(pid)
    wait_for(lambda: cpu_seconds(pid) >= before + work_s, "some work")
    return (cpu_seconds(pid) - before) / (time.monotonic() - start)


def reference_verdict(expected, actual):
    """The exit status and the last line of the shared data's own checker."""
    checker = [sys.executable, shared_multibeam() / "compare.py", expected, actual]
    done = subprocess.run(checker, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout.splitlines()[-1]


class Workplace:
    """A folder with a state directory of its own, and the processes started for it."""

    def __init__(self, folder):
        self.folder = folder
        # It is also the default state directory of the processes started here.
        self.state = folder / "ebbwork"
        self.environment = os.environ | {"HOME": str(folder), "XDG_STATE_HOME": str(folder)}
        # A dispatcher has no standard error for a sanitizer to write to.
        for sanitizer in SANITIZERS:
            self.environment[sanitizer] = f"log_path={folder}/sanitizer"
        self.bin = BIN
        self.started = []

    def __truediv__(self, name):
        return self.folder / name

    def spawn(self, command, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        defaults = {"cwd": self.folder, "text": True, "start_new_session": True, **pipes}
        defaults["env"] = self.environment
        process = subprocess.Popen([str(word) for word in command], **defaults | options)
        self.started.append(process)
        return process

    def start(self, *arguments, **options):
        return self.spawn([self.bin / "ebbwork", *arguments], **options)

    def ebbwork(self, *arguments, status=0, timeout=PATIENCE_S, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=timeout)
        assert status is None or process.returncode == status, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def generate(self, name, size="tiny", seed=1):
        self.ebbwork("generate", "-o", name, "--size", size, "--seed", seed)
        return self / name

    def generate_steady(self, name, fineness=10):
        """A unit that takes about `fineness` / 4 seconds, with little memory and start-up time."""
        unit = self.generate(name)
        text = unit.read_text().replace("resolution>1.5<", f"resolution>{1.5 / fineness}<")
        # A finer search would report each signal too often.
        unit.write_text(re.sub(r"<(\w+_thresh)>(28|22|26|11|2\.6)<", r"<\1>60<", text))
        return unit

    def use_own_copy(self, name, upgraded=False):
        """Goes on with a copy of the executables, which any user may run."""
        self.bin = shutil.copytree(BIN, self / name)
        if upgraded:
            with open(self.bin / "boinc-ebbwork", "ab") as dispatcher:
                dispatcher.write(b"another build")

    def status(self, *arguments, **options):
        """The dispatchers of this folder, as `ebbwork status` sees them."""

        def answered():
            """A dispatcher that is short of a core can take longer than the command waits."""
            run = self.ebbwork("status", "--json", *arguments, status=None, **options)
            return "does not answer" not in run.stderr and run

        everywhere = json.loads(wait_for(answered, "an answer").stdout)["dispatchers"]
        return [one for one in everywhere if one["state_dir"].startswith(f"{self.folder}/")]

    def tasks(self):
        return {task["name"]: task for one in self.status() for task in one["tasks"]}

    def fraction_done(self, name):
        """It is 0 until a dispatcher has the task."""
        return self.tasks().get(name, {}).get("fraction_done", 0)

    def start_stub(self, slot, unit, *arguments, **options):
        (self / slot).mkdir(exist_ok=True)
        (self / slot / "work_unit.sah").write_bytes(unit.read_bytes())
        command = [self.bin / "ebbwork-stub", *arguments]
        return self.spawn(command, cwd=self / slot, **options)

    def start_program(self, name, **options):
        """A process of that name that does nothing."""
        if not (self / name).exists():
            shutil.copy("/bin/sleep", self / name)
        return self.spawn([self / name, 10000], **options)

    def dispatchers(self):
        return processes_within(self.folder, "boinc-ebbwork")

    def dispatcher(self):
        """The only one, without the processes of its GPUs."""

        def found():
            return [pid for pid in self.dispatchers() if "--socket" in read_proc(pid, "cmdline")]

        wait_for(lambda: len(found()) == 1, "a single dispatcher")
        return found()[0]

    def stubs(self):
        return processes_within(self.folder, "ebbwork-stub")

    def processes(self):
        """The stubs, the dispatchers, and all that those have started."""
        dispatchers = self.dispatchers()
        return [*self.stubs(), *dispatchers, *(p for one in dispatchers for p in descendants(one))]

    def close(self):
        for process in self.started:
            # Each leads a process group, which holds whatever it started and did not detach.
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        # Only processes that this test caused are within its folder.
        for find in (self.stubs, self.dispatchers):
            for pid in find():
                send_signal(pid, signal.SIGKILL)
        reports = [path.read_text() for path in self.folder.glob("sanitizer.*")]
        assert not reports, reports[0]
