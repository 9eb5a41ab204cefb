"""Seeded faults around the governor, of which none may harm a task or change a setting."""

import os
import random
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from governor_harness import Host, OtherProject, is_stopped
from harness import Workplace, send_signal, stat_fields, wait_for

SEEDS = range(4)
FAULTS_FOR_EACH_SEED = int(os.environ.get("EBBWORK_FAULTS", 50))
KINDS = ("single", "threads", "wrapper")
TASKS_OF_EACH_KIND = 8
LONGEST_STOP_S = 10
SETTINGS = ("cc_config.xml", "global_prefs_override.xml", "gui_rpc_auth.cfg")

RULES = [
    "pause(); handBackAfter = 0s", "pause(); handBackAfter = 1h", "pause(wrapper)",
    "setThrottle(all, 5%)", "setThrottle(all, 50%)", "numthreads = 0.5",
]


class Trial:
    def __init__(self, place, seed):
        self.random = random.Random(seed)
        projects = [OtherProject(place, kind, tasks=TASKS_OF_EACH_KIND) for kind in KINDS]
        self.host = Host(place, *projects, leave_apps_in_memory=seed % 2, disk_interval=2)
        self.aborted = set()
        self.longest_stop_s = 0

    def run(self):
        host = self.host
        settings = [(host.client.data / name).read_bytes() for name in SETTINGS]
        host.client.start()
        self.change_rules()
        host.govern()
        faults = [
            self.kill_governor, self.kill_governor_and_watchdog, self.freeze_governor,
            self.restart_client, self.abort_task, self.suspend_task, self.change_rules,
        ]
        for _ in range(FAULTS_FOR_EACH_SEED):
            wait_for(lambda: host.status().get("tasks"), "the governor to see tasks")
            time.sleep(self.random.uniform(0, 2))
            self.random.choice(faults)()
            if self.random.random() < 0.5:
                self.change_rules()
        host.stop_governor()
        self.await_release()
        host.finish(self.aborted)
        host.client.quit()
        assert [(host.client.data / name).read_bytes() for name in SETTINGS] == settings
        state = (host.client.data / "client_state.xml").read_text()
        assert "<user_run_request>2<" in state and "<user_gpu_request>2<" in state
        assert "suspended_via_gui" not in state
        return self.longest_stop_s

    def stopped_tasks(self):
        """It leaves out the children of a task that the client has told to wait."""
        pattern = r"active_task_state: SUSPENDED\n(?:(?!\n   name:).)*?PID: (\d+)"
        waiting = re.findall(pattern, self.host.client.command("--get_tasks"), re.S)
        stopped = filter(is_stopped, self.host.pids())
        return [pid for pid in stopped if "".join(stat_fields(pid)[1:2]) not in waiting]

    def await_release(self):
        start = time.monotonic()

        def is_free():
            samples = (time.sleep(0.03) or self.stopped_tasks() for _ in range(5))
            return self.host.modes() == ("auto", "auto") and not any(samples)

        wait_for(is_free, "all tasks to run", LONGEST_STOP_S)
        self.longest_stop_s = max(self.longest_stop_s, time.monotonic() - start)

    def kill_governor(self, sign=1):
        os.kill(sign * self.host.governor.pid, signal.SIGKILL)
        self.host.governor.wait()
        self.await_release()
        self.host.govern()

    def kill_governor_and_watchdog(self):
        self.kill_governor(-1)

    def freeze_governor(self):
        target = self.random.choice((1, -1)) * self.host.governor.pid
        os.kill(target, signal.SIGSTOP)
        self.await_release()
        os.kill(target, signal.SIGCONT)

    def restart_client(self):
        client, pids = self.host.client, self.host.pids()
        if self.random.random() < 0.7:
            client.quit()
        else:
            client.kill()
        mains = [pid for pid in pids if "".join(stat_fields(pid)[1:2]) not in map(str, pids)]
        wait_for(lambda: not any(map(is_stopped, mains)), "the tasks to be let go", LONGEST_STOP_S)
        # As systemd does. With BOINC's API, a task that the client has suspended may never exit.
        for pid in self.host.pids():
            send_signal(pid, signal.SIGKILL)
        wait_for(lambda: not self.host.pids(), "the tasks to end")
        client.start()
        wait_for(self.host.modes, "the client to answer")

    def some_task(self):
        task = self.random.choice(wait_for(lambda: self.host.status().get("tasks"), "a task"))
        return task["app"], task["name"]

    def abort_task(self):
        kind, name = self.some_task()
        if sum(one == kind for one, _ in self.aborted) < TASKS_OF_EACH_KIND - 2:
            self.aborted.add((kind, name))
            self.host.task(kind, "abort", name)

    def suspend_task(self):
        kind, name = self.some_task()
        self.host.task(kind, "suspend", name)
        time.sleep(self.random.uniform(0, 3))
        self.host.task(kind, "resume", name)

    def change_rules(self):
        self.host.use(self.random.choice(RULES))


def test_no_fault_fails_a_task_leaves_one_stopped_or_changes_a_setting(tmp_path, boinc):
    def run(seed):
        (tmp_path / str(seed)).mkdir()
        place = Workplace(tmp_path / str(seed))
        try:
            return Trial(place, seed).run()
        finally:
            place.close()

    with ThreadPoolExecutor(len(SEEDS)) as pool:
        print(f"the longest stop was {max(pool.map(run, SEEDS)):.1f} s")
