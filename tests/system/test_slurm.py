"""The job array of docs/clusters.md, under Debian's Slurm in a network that has only loopback."""

import json
import os
import re
import socket
import subprocess

import pytest
from harness import BIN, ROOT, wait_for

SLURM = BIN.parent / "slurm/usr"

# The node claims four CPUs, so that the four jobs run at once on any machine.
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
PluginDir={plugins}
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MpiDefault=none
MailProg=/bin/true
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes={host} Default=YES State=UP
"""


@pytest.fixture
def slurm(place):
    """Runs one of Slurm's commands, and returns its output."""
    if not SLURM.is_dir() or os.geteuid() != 0:
        pytest.skip("this needs root, and the Slurm that `scripts/test --group cluster` fetches")
    folder = place / "slurm"
    folder.mkdir()
    (plugins,) = SLURM.glob("lib/*/slurm-wlm")
    host = socket.gethostname().split(".")[0]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(**locals()))
    place.environment |= {
        "SLURM_CONF": str(folder / "slurm.conf"),
        "LD_LIBRARY_PATH": str(plugins),
        "PATH": f"{place.bin}:{SLURM}/bin:{SLURM}/sbin:{os.environ['PATH']}",
    }
    # Slurm starts a job by a program whose path is built in, so that has to seem installed.
    (folder / "usr/sbin").mkdir(parents=True)
    (folder / "usr/sbin/slurmstepd").symlink_to(SLURM / "sbin/slurmstepd-wlm")
    script = f"""ip link set lo up
        ip address add 127.0.0.2/8 dev lo  # getaddrinfo() wants one besides 127.0.0.1
        mount -t overlay none -o lowerdir={folder}/usr:/usr /usr
        slurmctld-wlm -D & slurmd-wlm -D"""
    namespaces = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
    with open(folder / "log", "w") as log:
        daemons = place.spawn([*namespaces, "sh", "-ec", script], stdout=log, stderr=log)

    def run(*words):
        command = ["nsenter", f"--net=/proc/{daemons.pid}/ns/net", *words]
        options = {"cwd": place.folder, "env": place.environment, "text": True}
        return subprocess.run(command, stdout=subprocess.PIPE, **options).stdout

    wait_for(lambda: "slurmd-wlm started" in (folder / "log").read_text(), "Slurm to start")
    wait_for(lambda: "idle" in run("sinfo"), "the node to be ready")
    return run


def events_of(place, number):
    lines = "".join(path.read_text() for path in place.folder.glob(f"slurm-*_{number}.out"))
    return [json.loads(line) for line in lines.split("\n")[:-1] if line.startswith("{")]


def done_by(place, number):
    return [one["input"] for one in events_of(place, number) if one.get("status") == "done"]


def test_four_jobs_finish_100_units_while_one_is_cancelled(place, slurm):
    units = [place.generate(f"units/{seed % 3}/{seed}.wu", seed=seed) for seed in range(100)]
    place.ebbwork("run", "-r", "units", "-o", "expected")
    page = (ROOT / "docs/clusters.md").read_text()
    (script,) = re.findall(r"```sh\n(#!/bin/sh.*?)```", page, re.S)
    (place / "search.sh").write_text(script.strip() + " --progress\n")
    job = slurm("sbatch", "--parsable", "search.sh").strip()

    wait_for(lambda: all(done_by(place, number) for number in range(1, 5)), "each job to work")
    slurm("scancel", f"{job}_2")
    wait_for(lambda: not slurm("squeue", "--noheader"), "the jobs to end", timeout=1800)

    states = re.findall(r"ArrayTaskId=(\d).*?JobState=(\w+).*?ExitCode=(\d+)",
                        slurm("scontrol", "show", "job"), re.S)
    assert sorted(states) == [("1", "COMPLETED", "0"), ("2", "CANCELLED", "130"),
                              ("3", "COMPLETED", "0"), ("4", "COMPLETED", "0")]
    shares = [done_by(place, number) for number in range(1, 5)]
    print("Units done by each job:", list(map(len, shares)))
    assert sorted(place / name for share in shares for name in share) == sorted(units)

    def contents(folder):
        return {path.relative_to(folder): path.is_file() and path.read_bytes()
                for path in folder.rglob("*")}

    assert contents(place / "results") == contents(place / "expected")
