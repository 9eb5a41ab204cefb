"""Other projects' tasks under the real client, and a governor for them."""

import json
import re
import shutil
import signal
import subprocess
import time

from boinc_harness import ALWAYS_RUN, Client, Project
from harness import BIN, descendants, processes_within, read_proc, stat_fields, wait_for

PLAIN_APP = BIN.parent / "tests/plain-app"

# Each takes about a millisecond. Host.finish() ends such a task early.
ENDLESS_STEPS = 10**9

APP_INFO = """<app_info>
<app><name>{app}</name></app>
<file_info><name>plain-app</name><executable/></file_info>
<app_version>
<app_name>{app}</app_name>
<version_num>100</version_num>
<api_version>7.20.5</api_version>
<flops>1e9</flops>
<cmdline>{kind}</cmdline>
{resources}
<file_ref><file_name>plain-app</file_name><main_program/></file_ref>
</app_version>
</app_info>
"""

ONE_CPU = "<avg_ncpus>1</avg_ncpus>"
RESOURCES = {
    "threads": "<plan_class>mt</plan_class>\n<avg_ncpus>2</avg_ncpus>",
    "gpu": "<plan_class>opencl</plan_class>\n<avg_ncpus>0.1</avg_ncpus>\n"
    "<coproc>\n<type>intel_gpu</type>\n<count>1</count>\n</coproc>",
    "machine": f"<plan_class>vbox64</plan_class>\n{ONE_CPU}",
}


def app_info_for(kind):
    return APP_INFO.format(app=kind, kind=kind, resources=RESOURCES.get(kind, ONE_CPU))


class OtherProject(Project):
    """Its app is named after its kind: one of support/plain_app.cpp's, or "machine".

    The last is the plain app under the plan class of those that run in VirtualBox.
    """

    def __init__(self, place, kind, *options, tasks=1, steps=ENDLESS_STEPS):
        unit = place / f"{kind}.in"
        unit.write_text(str(steps))
        names = ["--input-name", "in", "--output-name", "out"]
        super().__init__(place, [unit] * tasks, *names, *options, app=kind)
        self.kind = kind

    def install(self, client):
        folder = client.data / "projects" / self.folder_name
        folder.mkdir(parents=True)
        shutil.copy(PLAIN_APP, folder)
        (folder / "app_info.xml").write_text(app_info_for(self.kind))

    def assert_valid(self, name):
        report = self.reports()[name]
        assert (report["exit_status"], report["message"]) == (0, ""), report
        steps, total = map(int, (self.uploads / f"{name}_out").read_text().split())
        assert total == steps * (steps - 1) // 2


def is_stopped(pid):
    return stat_fields(pid)[:1] == ["T"]


def exact_cpu_s(pid):
    return time.clock_gettime(~pid << 3 | 2)


def load_of(pids, length_s=2):
    """The CPUs that they use together. Other load on the machine can only lower it."""
    start, before = time.monotonic(), sum(map(exact_cpu_s, pids))
    time.sleep(length_s)
    return (sum(map(exact_cpu_s, pids)) - before) / (time.monotonic() - start)


class Host:
    """A client with those projects. ebbwork is attached to any that is no OtherProject."""

    def __init__(self, place, *projects, cpus=4, **preferences):
        self.place = place
        self.others = {one.kind: one for one in projects if isinstance(one, OtherProject)}
        self.client = Client(place, *projects, cpus=cpus)
        self.client.write_preferences(ALWAYS_RUN | preferences)
        self.where = ["--boinc-dir", self.client.data]
        self.log = place / "governor.log"
        self.governor = None
        for project in projects:
            if isinstance(project, OtherProject):
                project.install(self.client)
            else:
                place.ebbwork("attach", "--project", project.url, *self.where)
        if "gpu" in self.others:
            place.environment["TMPDIR"] = str(place.folder)
            config = self.client.data / "cc_config.xml"
            config.write_text(config.read_text().replace("<no_gpus>1</no_gpus>", ""))

    def govern(self, *arguments, **options):
        command = ["govern", *self.where, "--gui-rpc-port", self.client.port, *arguments]
        with self.log.open("a") as log:
            self.governor = self.place.start(*command, stdout=log, stderr=log, **options)

    def stop_governor(self):
        # One that is still being loaded would simply die of the signal.
        wait_for(self.status, "the governor to answer")
        self.governor.send_signal(signal.SIGTERM)
        assert self.governor.wait() == 0

    def watchdog(self):
        return wait_for(lambda: descendants(self.governor.pid), "the watchdog")[0]

    def ebbwork(self, *arguments, **options):
        return self.place.ebbwork(*arguments, *self.where, **options)

    def use(self, rules):
        (self.place / "mine.rules").write_text(rules)
        self.ebbwork("rules", "use", "mine.rules")

    def status(self):
        """The governor's. It is empty while none answers."""
        governors = json.loads(self.ebbwork("status", "--json", status=None).stdout)["governors"]
        return governors[0] if governors else {}

    def limits(self):
        return {task["app"]: task["limit_percent"] for task in self.status().get("tasks", [])}

    def await_limits(self, **limits):
        wait_for(lambda: self.limits() == limits, f"the limits {limits}")

    def pids(self, kind=""):
        """Of the other projects' tasks, each parent before its children."""
        found = processes_within(self.client.data, "plain-app")
        of_kind = [pid for pid in found if kind in read_proc(pid, "cmdline").partition("\0")[2]]
        return sorted(of_kind, key=lambda pid: int((stat_fields(pid) or [0, 0])[1]) in of_kind)

    def await_pids(self, kind, count=1):
        return wait_for(lambda: len(pids := self.pids(kind)) == count and pids, f"{kind} to run")

    def modes(self, work="CPU"):
        """The client's current mode and its permanent one; nothing if it does not answer."""
        try:
            text = self.client.command("--get_cc_status").split(f"{work} status")[1]
        except subprocess.CalledProcessError:
            return None
        names = re.findall(r"(?:current|perm) mode: (.*)", text)[:2]
        return tuple(name.replace("according to prefs", "auto") for name in names)

    def task(self, kind, action, name="task_0"):
        self.client.command("--task", self.others[kind].url, name, action)

    def finish(self, aborted=()):
        """Ends the other projects' tasks, and checks all their results but those (kind, name)."""
        (self.client.data / "fewer_steps").write_text("0")
        for kind, project in self.others.items():
            for name in project.wait_for_reports():
                if (kind, name) not in aborted:
                    project.assert_valid(name)
