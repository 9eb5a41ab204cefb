"""The real BOINC client as a service, among several users."""

import os
import shutil
import subprocess

import pytest
from boinc_harness import ACCOUNT_KEY, BOINC, CLIENT, STRANGER, VOLUNTEER, Client, Project
from harness import read_proc, wait_for, worker_threads

pytestmark = pytest.mark.usefixtures("boinc")

# As Debian's service unit has it: all is read-only but the data directory, and nice is 10.
SANDBOX = """set -e
mount --bind "$1" "$1"
for path in / /tmp /var/tmp /dev/shm; do
  mountpoint -q $path && mount -o remount,bind,ro $path
done
shift
exec nice -n 10 setpriv --reuid 61001 --regid 61000 --clear-groups "$@"
"""


def test_a_sandboxed_client_a_volunteer_in_its_group_and_a_stranger(public_place):
    place = public_place
    (place / "bad.wu").write_text("<html>Not found</html>")
    project = Project(place, [place.generate_steady("a.wu", 400), place / "bad.wu"])
    client = Client(place, project)
    client.hand_to_users()

    assert "you are not in its group, 61000" in client.attach(status=1, **STRANGER).stderr
    client.attach(umask=0o077, **VOLUNTEER)
    program = shutil.copy(BOINC, place.bin)
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode == 0:
        client.start(["unshare", "--mount", "sh", "-c", SANDBOX, "sh", client.data], program)
    else:
        print("no mount namespaces here, so the client runs without its sandbox")
        client.start(program=program, **CLIENT)

    def running():
        return [status for status in place.status(**VOLUNTEER) if status["workers"] > 0]

    (status,) = wait_for(running, "the volunteer to see the task")
    refusal = place.ebbwork("status", "--boinc-dir", client.data, status=1, **STRANGER)
    assert "permission denied: you are not in its group, 61000" in refusal.stderr
    state = ["--state-dir", status["state_dir"]]
    intruder = place.ebbwork("run", place / "a.wu", "-o", "61002", *state, status=1, **VOLUNTEER)
    assert len(intruder.stderr.splitlines()) == 1

    pid = status["pid"]
    wait_for(lambda: os.SCHED_IDLE in map(os.sched_getscheduler, worker_threads(pid)), "a worker")
    assert os.sched_getscheduler(pid) == os.SCHED_OTHER
    if read_proc(pid, "autogroup"):
        assert read_proc(pid, "autogroup").endswith("nice 19\n")
    assert os.getsid(pid) != os.getsid(client.process.pid)
    assert os.readlink(f"/proc/{pid}/cwd") == "/"
    environment = dict(entry.split("=", 1) for entry in read_proc(pid, "environ").split("\0")[:-1])
    folders = environment["LD_LIBRARY_PATH"].split(":")
    assert folders[0] == f"{client.data}/projects/{project.folder_name}"
    assert all(folder.startswith("/") and "slots" not in folder for folder in folders)

    report = wait_for(lambda: project.reports().get("task_1"), "the bad unit's report")
    assert report["exit_status"] == 2
    assert "work_unit.sah: this is not a SETI@home work unit" in report["stderr"]
    assert ACCOUNT_KEY not in report["stderr"]
