"""Debian's BOINC client in a private data directory, with projects on the loopback interface."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from harness import BIN, PATIENCE_S, ROOT, wait_for

ACCOUNT_KEY = "5ec2e7acc0a9ffee5ec2e7acc0a9ffee"
SERVER = ROOT / "examples/server"
SEARCH_PATH = f"{os.environ['PATH']}:{ROOT}/build/boinc-client/usr/bin"
BOINC = shutil.which("boinc", path=SEARCH_PATH)
BOINCCMD = shutil.which("boinccmd", path=SEARCH_PATH)

# The proxy, which is the project itself, keeps any stray request on loopback.
CONFIG = """<cc_config>
<log_flags><unparsed_xml>1</unparsed_xml></log_flags>
<options>
<dont_contact_ref_site>1</dont_contact_ref_site>
<no_info_fetch>1</no_info_fetch>
<no_gpus>1</no_gpus>
<skip_cpu_benchmarks>1</skip_cpu_benchmarks>
<report_results_immediately>1</report_results_immediately>
<ncpus>{cpus}</ncpus>
<proxy_info>
<use_http_proxy/>
<http_server_name>127.0.0.1</http_server_name>
<http_server_port>{port}</http_server_port>
<no_proxy>127.0.0.1</no_proxy>
</proxy_info>
</options></cc_config>
"""
ALWAYS_RUN = {
    "run_if_user_active": 1,
    "run_gpu_if_user_active": 1,
    "run_on_batteries": 1,
    "suspend_cpu_usage": 0,
}

# As on Debian; test_desktop.py checks that.
DATA_DIR_MODE, PROJECTS_MODE = 0o755, 0o771

# How to start a process as each of three users.
CLIENT = {"user": 61001, "group": 61000, "extra_groups": []}
VOLUNTEER = {"user": 61002, "group": 61002, "extra_groups": [61000]}
STRANGER = {"user": 61003, "group": 61003, "extra_groups": []}


def reserve_port():
    """While this socket is open the kernel hands its port to nobody else, but a server may bind."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return holder


class Project:
    def __init__(self, place, units, *options, app="multibeam"):
        self.units = units
        self.uploads = place / f"uploads_{app}"
        self.log = place / f"project_{app}.log"
        script = Path(__file__).with_name("loopback_project.py")
        command = [sys.executable, script, "--app", app, "--uploads", self.uploads, *options]
        with self.log.open("w") as log:
            place.spawn([*command, *units], stdout=log, stderr=subprocess.DEVNULL)
        self.url = wait_for(self.lines, "the project to start")[0]
        self.port = int(self.url.rstrip("/").rpartition(":")[2])
        self.folder_name = f"127.0.0.1_{self.port}"

    def lines(self):
        return self.log.read_text().split("\n")[:-1]

    def reports(self):
        return {report["name"]: report for report in map(json.loads, self.lines()[1:])}

    def wait_for_reports(self, timeout=3 * PATIENCE_S):
        wait_for(lambda: len(self.reports()) == len(self.units), "all reports", timeout)
        return self.reports()

    def upload(self, index):
        return self.uploads / f"task_{index}_out"


class Client:
    def __init__(self, place, *projects, cpus=2):
        self.place = place
        self.projects = projects
        self.data = place / "boinc"
        self.log = place / "client.log"
        self.port_holder = reserve_port()
        self.port = self.port_holder.getsockname()[1]
        self.process = None
        self.data.mkdir()
        (self.data / "cc_config.xml").write_text(CONFIG.format(cpus=cpus, port=projects[0].port))
        (self.data / "gui_rpc_auth.cfg").write_text("password")
        self.write_preferences(ALWAYS_RUN)
        for project in projects:
            (self.data / f"account_{project.folder_name}.xml").write_text(
                f"<account>\n<master_url>{project.url}</master_url>\n"
                f"<authenticator>{ACCOUNT_KEY}</authenticator>\n</account>\n"
            )

    def hand_to_users(self):
        """Gives the data directory to CLIENT, as Debian does, and the other users homes."""
        (self.data / "projects").mkdir()
        (self.data / "projects").chmod(PROJECTS_MODE)
        self.data.chmod(DATA_DIR_MODE)
        for path in (self.data, *self.data.iterdir()):
            os.chown(path, CLIENT["user"], CLIENT["group"])
        for user in (VOLUNTEER, STRANGER):
            home = self.place / str(user["user"])
            home.mkdir()
            os.chown(home, user["user"], user["group"])
            user["env"] = self.place.environment | {"HOME": str(home), "XDG_STATE_HOME": ""}

    def write_preferences(self, values):
        lines = "".join(f"<{tag}>{value}</{tag}>\n" for tag, value in values.items())
        text = f"<global_preferences>\n{lines}</global_preferences>\n"
        (self.data / "global_prefs_override.xml").write_text(text)

    def change_preferences(self, **values):
        self.write_preferences(ALWAYS_RUN | values)
        self.command("--read_global_prefs_override")

    def attach(self, *arguments, **options):
        where = ["--project", self.projects[0].url, "--boinc-dir", self.data]
        return self.place.ebbwork("attach", *where, *arguments, **options)

    def start(self, wrapper=(), program=BOINC, locking=False, **options):
        command = [program, "--dir", self.data, "--gui_rpc_port", self.port]
        command += [] if locking else ["--allow_multiple_clients"]
        command += ["--sched_retry_delay_min", 1, "--sched_retry_delay_max", 2]
        with self.log.open("a") as log:
            self.process = self.place.spawn([*wrapper, *command], stdout=log, stderr=log, **options)

    def command(self, *arguments):
        where = ["--host", f"127.0.0.1:{self.port}", "--passwd", "password"]
        words = [str(word) for word in (BOINCCMD, *where, *arguments)]
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout

    def task(self, name, action):
        self.command("--task", self.projects[0].url, name, action)

    def quit(self):
        self.command("--quit")
        assert self.process.wait(timeout=PATIENCE_S) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def slot_of(self, task):
        (slot,) = (
            path.parent
            for path in self.data.glob("slots/*/init_data.xml")
            if f"<result_name>{task}<" in path.read_text()
        )
        return slot

    def fractions_done(self):
        """By task, as the client knows them."""
        pattern = r"\n   name: (\S+)(?:(?!\n   name:).)*?fraction done: (\S+)"
        found = re.findall(pattern, self.command("--get_tasks"), re.S)
        return {name: float(fraction) for name, fraction in found}


def assert_valid(place, project, index):
    """By the server's validator script, against an offline run."""
    folder = place / "server_bin"
    folder.mkdir(exist_ok=True)
    shutil.copy(BIN / "ebbwork", folder)
    validate = shutil.copy(SERVER / "multibeam_validate", folder)
    unit = project.units[index]
    place.ebbwork("run", unit)
    expected = unit.with_suffix(".result.sah")
    assert project.reports()[f"task_{index}"]["exit_status"] == 0
    assert project.upload(index).read_bytes() == expected.read_bytes()
    empty = place / "empty"
    empty.write_text("[]")
    cases = [([expected], 0), ([expected, project.upload(index)], 0), ([unit], 2), ([empty], 2)]
    for files, status in cases:
        assert subprocess.run([validate, *files], capture_output=True).returncode == status
    # To BOINC's script_validator, this status means "try again later".
    (folder / "ebbwork").unlink()
    assert subprocess.run([validate, expected], capture_output=True).returncode == 3


def app_version_folder(place):
    """As a project's admin makes it, with a version in the name of each file."""
    version = place / "version"
    version.mkdir()
    shutil.copy(SERVER / "version.xml", version)
    shutil.copy(BIN / "ebbwork-stub", version / "ebbwork-stub_1.00_x86_64-pc-linux-gnu")
    shutil.copy(BIN / "boinc-ebbwork", version / "ebbwork-dispatcher_1.00_x86_64-pc-linux-gnu")
    return version
