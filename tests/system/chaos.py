"""Runs real tasks while random faults strike, and checks that nothing is lost."""

import collections
import contextlib
import itertools
import random
import re
import shutil
import signal
import time

from harness import read_proc, send_signal, wait_for
from slot_harness import UnitTask

CHECKPOINT_S = 2
REPORT_S = 0.5
RULES = [
    "",
    "setThrottle(multibeam, 60%)",
    "numthreads = 1",
    "excludeGPU(0)",
    "includeGPU(0)",
    "if this is no rule",
]


class WatchedTask(UnitTask):
    """Knows how much work each restart has cost it."""

    def __init__(self, place, name, unit, *arguments, **fields):
        super().__init__(place, name, unit, *arguments, checkpoint_period=CHECKPOINT_S, **fields)
        self.unit = unit
        self.fractions = []  # the reports that showed progress
        self.restarts = 0
        self.losses_s = []
        self.harmed = False
        self.checkpoint_id = None

    def latest_checkpoint(self):
        with contextlib.suppress(FileNotFoundError):
            return (self.slot / "ebbwork.checkpoint").stat().st_mtime_ns
        return self.checkpoint_id

    def watch(self):
        fraction, latest = self.take_report(), self.latest_checkpoint()
        restarts = re.findall(r"resuming from .* at (.*)%|starting from the begin", self.notes())
        for percent in itertools.islice(restarts, self.restarts, None):
            # It is rounded to a tenth.
            self.fall_back_to((float(percent) + 0.05) / 100 if percent else 0)
        self.restarts = len(restarts)
        if fraction:
            self.fall_back_to(fraction)
            if fraction not in self.fractions[-1:]:
                self.fractions.append(fraction)
        if latest != self.checkpoint_id:
            self.harmed, self.checkpoint_id = False, latest

    def fall_back_to(self, fraction):
        """Reports come at a steady pace, so their number tells how long the lost work took."""
        kept = [earlier for earlier in self.fractions if earlier <= fraction]
        if len(kept) < len(self.fractions) and not self.harmed:
            self.losses_s.append((len(self.fractions) - len(kept) - 1) * REPORT_S)
        self.fractions = kept


class Chaos:
    def __init__(self, place, seed, gpus=None):
        self.place = place
        self.random = random.Random(seed)
        self.gpus = gpus
        self.rules = place / "chaos.rules"
        self.rules.write_text("")
        lengths = (6, 12, 20) if gpus else (3, 5)
        self.units = [place.generate_steady(f"{length}.wu", length) for length in lengths]
        place.ebbwork("run", *self.units, "--state-dir", "undisturbed")
        self.running, self.done = [], []
        self.undo = []  # (when, action)
        self.counts = collections.Counter()
        self.faults = [getattr(self, name) for name in dir(self) if name.startswith("fault_")]

    def run(self, faults, mean_gap_s):
        while self.counts.total() < faults:
            while len(self.running) < 3:
                self.add_task()
            self.tend_for(self.random.expovariate(1 / mean_gap_s))
            fault = self.random.choice(self.faults)
            # A fault whose target has just gone does not count.
            with contextlib.suppress(IndexError, FileNotFoundError):
                fault()
                self.counts[fault.__name__.removeprefix("fault_")] += 1
        self.rules.write_text("")
        wait_for(lambda: self.tend() or not (self.running or self.undo), "the last tasks", 900)
        wait_for(lambda: not self.place.processes(), "every process to leave")
        losses = [loss for task in self.done for loss in task.losses_s]
        print(f"{dict(self.counts)}; {len(self.done)} results; {len(losses)} losses of work,")
        print(f"the worst of {max(losses, default=0)} s, with a checkpoint every {CHECKPOINT_S} s")

    def tend_for(self, seconds):
        end = time.monotonic() + seconds
        wait_for(lambda: self.tend() or time.monotonic() >= end, "time to pass")

    def tend(self):
        due = [entry for entry in self.undo if entry[0] <= time.monotonic()]
        for entry in due:
            self.undo.remove(entry)
            entry[1]()
        for task in list(self.running):
            task.watch()
            assert max(task.losses_s, default=0) <= CHECKPOINT_S, task.slot
            status = task.stub.poll()
            assert status in (None, 0, -signal.SIGKILL), task.notes()
            if status == 0 and task.finished():
                assert task.read("result.sah") == task.unit.with_suffix(".result.sah").read_text()
                self.running.remove(task)
                self.done.append(task)
            elif status is not None:
                task.start()

    def add_task(self):
        name = str(len(self.running) + len(self.done))
        has_gpu = self.gpus and not any("gpu_type" in task.fields for task in self.running)
        grant = self.gpus.grant() | {"ncpus": 1.1} if has_gpu else {"ncpus": 0.5}
        unit = self.random.choice(self.units)
        task = WatchedTask(self.place, name, unit, "--rules", self.rules, **grant)
        self.running.append(task.start())

    def later(self, action, longest_s=3):
        self.undo.append((time.monotonic() + self.random.uniform(0, longest_s), action))

    def any_task(self):
        return self.random.choice(self.running)

    def any_process(self, flag):
        pids = self.place.processes()
        return self.random.choice([pid for pid in pids if flag in read_proc(pid, "cmdline")])

    def freeze(self, pid):
        """One in ten is left for a watchdog to find."""
        send_signal(pid, signal.SIGSTOP)

        def thaw():
            if pid in self.place.processes():
                send_signal(pid, signal.SIGCONT)

        self.later(thaw, 30 if self.gpus and self.random.random() < 0.1 else 2)

    def damage(self, path):
        data = path.read_bytes()
        at = self.random.randrange(len(data) + 1)
        spoilt = [data[:at], data[:at] + self.random.randbytes(8) + data[at:][8:], None]
        if (choice := self.random.choice(spoilt)) is None:
            path.unlink()
        else:
            path.write_bytes(choice)

    def fault_kill_dispatcher(self):
        send_signal(self.any_process("--socket"), signal.SIGKILL)

    def fault_freeze_dispatcher(self):
        self.freeze(self.any_process("--socket"))

    def fault_kill_gpu_process(self):
        send_signal(self.any_process("--serve"), signal.SIGKILL)

    def fault_freeze_gpu_process(self):
        self.freeze(self.any_process("--serve"))

    def fault_kill_stub(self):
        self.any_task().stub.kill()

    def fault_freeze_stub(self):
        self.freeze(self.any_task().stub.pid)

    def fault_start_task(self):
        if len(self.running) >= 5:
            raise IndexError("there is no room")
        self.add_task()

    def fault_suspend_task(self):
        task = self.any_task()
        task.order("suspend")
        self.later(lambda: task.order("resume"))

    def fault_rewrite_rules(self):
        self.rules.write_text(self.random.choice(RULES))

    def fault_damage_socket(self):
        path = self.random.choice(sorted(self.place.state.glob("*.socket")))
        path.unlink()
        if self.random.random() < 0.5:
            with contextlib.suppress(OSError):
                path.write_text("no socket")

    def fault_damage_wisdom(self):
        self.damage(self.place.state / "wisdom.json")

    def fault_damage_checkpoint(self):
        task = self.any_task()
        task.watch()
        try:
            self.damage(task.slot / "ebbwork.checkpoint")
        finally:
            task.harmed, task.checkpoint_id = True, task.latest_checkpoint()

    def fault_delete_state_directory(self):
        shutil.rmtree(self.place.state, ignore_errors=True)
