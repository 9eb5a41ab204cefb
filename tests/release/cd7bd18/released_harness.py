"""Runs the installed executables and the built programs, and checks the form of their JSON."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
PREFIX = ROOT / os.environ.get("EBBWORK_PREFIX", "build/tests/sdk/the sdk")
PROGRAMS = ROOT / os.environ.get("EBBWORK_PROGRAMS", "build/tests/sdk/cd7bd18")

EBBWORK = PREFIX / "bin/ebbwork"
STUB = EBBWORK.resolve().with_name("ebbwork-stub")
GAPS = PROGRAMS / "bin/gaps/ebbwork"
TALLY = PROGRAMS / "bin/tally/ebbwork"

STORED = HERE / "stored"
FORMATS = ROOT / "tests/fixtures/formats-1"
UNIT = FORMATS / "multibeam/work_unit.sah"
RESULT = STORED / "expected/result.sah"
MATRICES = FORMATS / "linalg/matrices.npy"

PATIENCE_S = float(os.environ.get("EBBWORK_PATIENCE_S", 240))
PASSED_ON = ("PATH", "POCL_CACHE_DIR", "LD_LIBRARY_PATH", "OCL_ICD_VENDORS", "TMPDIR",
             "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")


class Either:
    """Matches what any of its patterns matches."""

    def __init__(self, *patterns):
        self.patterns = patterns

    def __repr__(self):
        return " or ".join(map(repr, self.patterns))


class Each:
    """Matches a list that is not empty, and whose every item matches."""

    def __init__(self, pattern):
        self.pattern = pattern

    def __repr__(self):
        return f"a list of {self.pattern!r}"


NUMBER = Either(int, float)


def mismatch(value, pattern, where):
    """A pattern is a type, a value, an Either, an Each, or a list or dict of patterns.

    A dict may have more keys than its pattern, so that later versions can add fields.
    """
    parts = []
    if isinstance(pattern, Either):
        fits = any(mismatch(value, one, where) is None for one in pattern.patterns)
    elif isinstance(pattern, type):
        fits = type(value) is pattern
    elif isinstance(pattern, dict):
        fits = isinstance(value, dict) and pattern.keys() <= value.keys()
        parts = [(key, pattern[key]) for key in pattern]
    elif isinstance(pattern, list):
        fits = isinstance(value, list) and len(value) == len(pattern)
        parts = enumerate(pattern)
    elif isinstance(pattern, Each):
        fits = isinstance(value, list) and len(value) > 0
        parts = enumerate([pattern.pattern] * len(value)) if fits else []
    else:
        fits = value == pattern and isinstance(value, bool) == isinstance(pattern, bool)
    if not fits:
        return f"{where} is {value!r}, expected {pattern!r}"
    found = (mismatch(value[key], part, f"{where}[{key!r}]") for key, part in parts)
    return next(filter(None, found), None)


def expect(value, pattern):
    problem = mismatch(value, pattern, "the JSON")
    assert problem is None, problem


def expect_among(values, pattern):
    assert any(mismatch(value, pattern, "") is None for value in values), (pattern, values)


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return value


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


class Place:
    """A home folder with its own state directory, and the processes that were started in it."""

    def __init__(self, folder):
        self.folder = folder.resolve()
        self.state = self.folder / "state/ebbwork"
        self.state.mkdir(parents=True)
        self.program = EBBWORK
        self.environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self.environment |= {"HOME": str(self.folder), "XDG_STATE_HOME": str(self.state.parent)}
        self.started = []
        self.state_dirs = set()

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, content):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def copy(self, source, name):
        """Of a file or a folder. The copy can be written even if the checkout cannot."""
        if source.is_file():
            return self.write(name, source.read_bytes())
        for inner, content in files_in(source).items():
            self.write(Path(name) / inner, content)
        return self / name

    def use_normal_priority(self):
        """Work at idle priority hardly moves while other tests keep the cores busy."""
        self.write(self.state / "active.rules", "priority = normal\n")

    def spawn(self, *command, cwd="."):
        # A test runner in the background would pass on its ignoring of Ctrl-C.
        words = ["env", "--default-signal=INT", *map(str, command)]
        log = self / f"logs/{len(self.started)}"
        log.mkdir(parents=True, exist_ok=True)
        with open(log / "out", "w") as out, open(log / "err", "w") as err:
            process = subprocess.Popen(words, cwd=self / cwd, env=self.environment, stdout=out,
                                       stderr=err, stdin=subprocess.DEVNULL, process_group=0)
        process.log = log
        self.started.append(process)
        return process

    def finish(self, process, status=0):
        """Waits for it. `status` is None if any will do."""
        process.wait(PATIENCE_S)
        out, err = ((process.log / name).read_text() for name in ("out", "err"))
        assert status in (None, process.returncode), (process.args, process.returncode, out, err)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def start(self, *arguments, confined=True):
        """Unconfined, `pause`, `bench` and `rules use` would write to the machine's own client."""
        if arguments[0] == "run":
            self.state_dirs.add(self.state)
        if confined and not {"--state-dir", "--boinc-dir"} & set(arguments):
            arguments += ("--state-dir", self.state)
        return self.spawn(self.program, *arguments)

    def ebbwork(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def json(self, *arguments, **options):
        return json.loads(self.ebbwork(*arguments, "--json", **options).stdout)

    def start_stub(self, slot, *arguments, stub=STUB):
        self.state_dirs.add(self.state)
        return self.spawn(stub, *arguments, cwd=slot)

    def run_stub(self, slot, *arguments, status=0, **options):
        self.finish(self.start_stub(slot, *arguments, **options), status)

    def dispatchers(self, state_dir=None):
        state_dir = state_dir or self.state
        # On a busy machine a dispatcher may not answer in time, which gives the status 1.
        found = self.json("status", "--state-dir", state_dir, status=None)["dispatchers"]
        return [one for one in found if Path(one["state_dir"]) == state_dir]

    def await_dispatcher(self, pattern, state_dir=None):
        """Waits until `status` shows one that matches."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            found = self.dispatchers(state_dir)
            problem = mismatch(found, [pattern], "the dispatchers")
            if problem is None:
                return found[0]
            assert time.monotonic() < deadline, problem
            time.sleep(0.1)

    def close(self):
        for process in self.started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        # Dispatchers leave their stubs' process group, and stay a while after the last task.
        for state_dir in self.state_dirs:
            for dispatcher in self.dispatchers(state_dir):
                assert dispatcher["pid"] > 1
                with contextlib.suppress(ProcessLookupError):
                    os.kill(dispatcher["pid"], signal.SIGKILL)
