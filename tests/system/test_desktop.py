"""The Debian package and docs/volunteers.md, on a real systemd host with the packaged client.

The cases are one volunteer's steps, in order, on one machine. `pytest -s` shows all that is typed.
"""

import json
import re
import shutil
from pathlib import Path

import pytest
from asteroids_harness import FILE_NAMES
from boinc_harness import ACCOUNT_KEY, DATA_DIR_MODE, PROJECTS_MODE
from desktop_harness import IMAGE, Desktop
from governor_harness import ENDLESS_STEPS, PLAIN_APP, app_info_for
from harness import Workplace

URL = "http://asteroidsathome.net/boinc/"
DATA = "/var/lib/boinc-client"
PROJECT = f"{DATA}/projects/asteroidsathome.net_boinc"

# Or else the client itself would suspend the tasks beside a busy program, and hide any fault.
PREFERENCES = b"""<global_preferences>
<run_if_user_active>1</run_if_user_active>
<suspend_cpu_usage>0</suspend_cpu_usage>
</global_preferences>
"""

# Prints the share of the CPU that it gets.
BUSY_PROGRAM = b"""import time
time.sleep(5)  # while the login that started it settles down
start, used = time.monotonic(), time.process_time()
while time.monotonic() < start + 20:
    pass
print("share", (time.process_time() - used) / (time.monotonic() - start))
"""

# As a display manager does. That session lasts throughout.
LOG_IN_AT_THE_SCREEN = (
    "systemd-run --uid volunteer -p PAMName=login -p TTYPath=/dev/tty7 -E XDG_SESSION_TYPE=wayland"
    " -E XDG_SEAT=seat0 -E XDG_VTNR=7 sleep infinity"
)

# As a desktop starts an application, and as it runs its own parts.
IN_AN_APPLICATION = "systemd-run --user --quiet --scope --unit app-$RANDOM"
IN_THE_DESKTOP = "systemd-run --user --quiet --scope --slice session.slice"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    if not (IMAGE / "disk").exists() or not shutil.which("qemu-system-x86_64"):
        pytest.skip("there is no machine to boot; scripts/test-host makes one, as root on x86-64")
    place = Workplace(tmp_path_factory.mktemp("desktop"))
    try:
        host = Desktop(place)
        host.as_root(LOG_IN_AT_THE_SCREEN)
        host.write("/opt/busy.py", BUSY_PROGRAM)
        add_project(host, place)
        host.files_before = system_files(host)
        yield host
    finally:
        place.close()


def add_project(host, place):
    """Under the real project's name, which on that machine means its own loopback interface."""
    place.ebbwork("generate", "--app", "period_search", "--size", "large", "-o", "unit.in")
    host.write("/opt/unit.in", (place / "unit.in").read_bytes())
    for name in ("loopback_project.py", "code_signing.py"):
        host.write(f"/opt/{name}", Path(__file__).with_name(name).read_bytes())
    host.write("/etc/boinc-client/global_prefs_override.xml", PREFERENCES)
    host.as_root(
        "echo 127.0.0.1 asteroidsathome.net >> /etc/hosts && systemd-run --unit project python3 "
        f"/opt/loopback_project.py --port 80 --app period_search {' '.join(FILE_NAMES)} "
        "--uploads /opt/uploads /opt/unit.in"
    )
    host.wait_until(lambda: host.as_root(": < /dev/tcp/127.0.0.1/80", None).status == 0, "a server")
    host.as_root(f"cd {DATA} && boinccmd --read_global_prefs_override")
    host.as_root(f"cd {DATA} && boinccmd --project_attach {URL} {ACCOUNT_KEY}")


def system_files(host):
    return host.as_root("find /etc/systemd | sort; systemctl show -p Slice boinc-client").output


def share_of_cpu(host, starter=""):
    output = host.as_volunteer(f"{starter} python3 /opt/busy.py").output
    return float(re.search(r"share (\S+)", output)[1])


def dispatchers(host):
    return json.loads(host.as_volunteer("ebbwork status --json").output)["dispatchers"]


def tasks(host):
    return [task for dispatcher in dispatchers(host) for task in dispatcher["tasks"]]


def await_work(host):
    def cpu_time():
        return sum(task["cpu_s"] for task in tasks(host) if task["state"] == "running")

    before = host.wait_until(cpu_time, "a task to run")
    host.wait_until(lambda: cpu_time() > before + 1, "it to go on")


def faults(host):
    checks = json.loads(host.as_volunteer("ebbwork doctor --json", None).output)["checks"]
    return [f"{one['finding']} {one['cure']}" for one in checks if one["verdict"] == "fault"]


def test_the_fast_tests_give_their_client_the_same_folders(host):
    modes = host.as_root(f"stat --format '%a %U:%G' {DATA} {DATA}/projects").output.splitlines()
    assert modes == [f"{mode:o} boinc:boinc" for mode in (DATA_DIR_MODE, PROJECTS_MODE)]


def test_the_package_installs_and_changes_no_service(host):
    host.follow("installing.md", "The Debian package")
    assert "permission denied" in host.as_volunteer(f"ebbwork attach --project {URL}", 1).output
    assert system_files(host) == host.files_before


def test_after_the_documented_steps_the_user_sees_a_task_and_doctor_no_fault(host):
    host.follow("volunteers.md", "Attach")
    host.follow("volunteers.md", "Watch")
    await_work(host)
    assert "period_search" in host.as_volunteer("ebbwork status").output
    assert faults(host) == []


@pytest.mark.parametrize("starter", ["", IN_AN_APPLICATION], ids=["login", "application"])
def test_the_users_program_keeps_its_cpu(host, starter):
    await_work(host)
    beside_tasks = share_of_cpu(host, starter)
    assert [task["state"] for task in tasks(host)] == ["running"]
    host.as_volunteer("ebbwork pause 50s")
    alone = share_of_cpu(host, starter)
    host.as_volunteer("ebbwork resume")
    assert beside_tasks >= 0.97 * alone


def test_the_user_can_set_rules_and_pause(host):
    await_work(host)
    host.follow("volunteers.md", "Keep it out of your way")
    (dispatcher,) = dispatchers(host)
    assert dispatcher["rules"]["profile"] == "gaming"
    assert [task["state"] for task in dispatcher["tasks"]] == ["paused"]
    host.wait_until(
        lambda: "1 task is postponed" in host.as_volunteer("ebbwork status").output, "a hand-back"
    )
    host.as_volunteer("ebbwork resume")
    await_work(host)
    assert [task["allowed_cpus"] for task in tasks(host)] == [0.3]
    host.as_volunteer("ebbwork throttle off")


def test_a_rule_sees_from_inside_the_service_that_the_user_is_away(host):
    def report_idle(idle):
        host.as_root(
            "id=$(loginctl show-seat seat0 --value -p Sessions) && loginctl activate $id && "
            "busctl call org.freedesktop.login1 /org/freedesktop/login1/session/$id "
            f"org.freedesktop.login1.Session SetIdleHint b {idle}"
        )

    def throttles():
        return [one["rules"]["throttle"]["period_search"] for one in dispatchers(host)]

    rule = "if idleTime > 5s then setThrottle(all, 90) else setThrottle(all, 40) endif"
    host.as_volunteer(f"echo '{rule}' > away.rules && ebbwork rules use away.rules")
    report_idle("true")
    host.wait_until(lambda: throttles() == [90], "the user to be away")
    report_idle("false")
    host.wait_until(lambda: throttles() == [40], "the user to be back")
    host.as_volunteer("ebbwork rules use default")


def test_the_user_can_tune_it(host):
    host.as_volunteer("ebbwork bench --estimate --kernel spike")
    assert "spike" in host.as_root(f"cat {DATA}/ebbwork/*/wisdom.json").output


def test_doctor_finds_a_service_that_does_not_yield_and_its_cure_works(host):
    host.as_root("rm /etc/systemd/system/*.d/ebbwork.conf && systemctl daemon-reload")
    host.as_root("systemctl restart boinc-client")
    await_work(host)
    assert share_of_cpu(host) < 0.7
    (fault,) = faults(host)
    assert "competes with your programs" in fault and "sudo ebbwork attach" in fault

    assert "again with sudo" in host.as_volunteer(f"ebbwork attach --project {URL}").output
    host.as_volunteer(f"sudo ebbwork attach --project {URL}")
    (fault,) = faults(host)
    assert "systemctl restart" in fault and "attach" not in fault
    host.as_volunteer("sudo systemctl restart boinc-client")
    await_work(host)
    assert faults(host) == []


def test_detach_undoes_it(host):
    host.follow("volunteers.md", "Undo it")
    assert system_files(host) == host.files_before
    host.wait_until(lambda: host.as_root("pgrep ebbwork", None).status == 1, "ebbwork to end")
    assert "ebbwork" not in host.as_root(f"ls {PROJECT}").output
    # A client that has just started has children of the same name.
    assert "system.slice" in host.as_root("cat /proc/$(pgrep --oldest -x boinc)/cgroup").output


def start_offline_run(host, name):
    run = f"ebbwork run /opt/unit.in -o {name}"
    host.as_volunteer(f"setsid --fork {IN_AN_APPLICATION} {run} &> {name}.log")


def test_an_offline_run_in_a_terminal_yields_to_the_desktop(host):
    host.as_volunteer("ebbwork rules use default")
    alone = share_of_cpu(host, IN_THE_DESKTOP)
    start_offline_run(host, "first")
    await_work(host)
    assert share_of_cpu(host, IN_THE_DESKTOP) >= 0.97 * alone

    host.as_volunteer("echo priority = normal > my.rules && ebbwork rules use my.rules")
    await_work(host)
    assert share_of_cpu(host, IN_THE_DESKTOP) < 0.7


def test_a_new_host_name_does_not_start_a_second_dispatcher(host):
    host.as_root("hostname renamed")
    start_offline_run(host, "second")
    host.wait_until(lambda: len(tasks(host)) == 2, "both runs")
    assert len(dispatchers(host)) == 1
    host.as_volunteer("pkill --exact --uid volunteer ebbwork")


def test_detach_frees_the_service_after_the_project_has_been_removed_in_boinc(host):
    host.as_root("hostname desktop")
    host.as_volunteer(f"sudo ebbwork attach --project {URL}")
    assert system_files(host) != host.files_before
    host.as_root(f"cd {DATA} && boinccmd --project {URL} detach")
    host.wait_until(lambda: host.as_root(f"ls {PROJECT}", None).status != 0, "its folder to go")
    host.as_volunteer(f"sudo ebbwork detach --project {URL}")
    assert system_files(host) == host.files_before
    host.as_root(f"cd {DATA} && boinccmd --project_attach {URL} {ACCOUNT_KEY}")


def add_other_project(host):
    """With an app that knows nothing of ebbwork."""
    folder = f"{DATA}/projects/127.0.0.1_81"
    host.as_root(
        f"mkdir {folder} && echo {ENDLESS_STEPS} > /opt/steps && systemd-run --unit other python3 "
        "/opt/loopback_project.py --port 81 --app wrapper --input-name in --output-name out "
        "--uploads /opt/uploads /opt/steps"
    )
    host.write(f"{folder}/plain-app", PLAIN_APP.read_bytes())
    host.write(f"{folder}/app_info.xml", app_info_for("wrapper").encode())
    host.as_root(f"chmod +x {folder}/plain-app && chown -R boinc: {folder}")
    host.wait_until(lambda: host.as_root(": < /dev/tcp/127.0.0.1/81", None).status == 0, "a server")
    host.as_root(f"cd {DATA} && boinccmd --project_attach http://127.0.0.1:81/ {ACCOUNT_KEY}")
    host.as_root("systemctl restart boinc-client")


def test_the_governors_service_binds_another_project_by_the_documented_steps(host):
    def limits():
        found = json.loads(host.as_volunteer("ebbwork status --json").output)["governors"]
        return [(t["app"], t["limit_percent"], t["limited_by"]) for g in found for t in g["tasks"]]

    def stopped():
        return host.as_root("ps -C plain-app -o state=", None).output.split().count("T")

    def main_pid():
        return int(host.as_root("systemctl show --value -p MainPID ebbwork-govern").output)

    add_other_project(host)
    assert "enable --now ebbwork-govern" in host.as_volunteer("ebbwork doctor", None).output
    host.follow("govern.md", "Turn it on")
    host.wait_until(limits, "the governor to see the task")
    host.follow("govern.md", "Choose rules")
    ((app, percent, method),) = limits()
    assert (app, method) == ("wrapper", "signals") and 0 < percent <= 50
    assert faults(host) == []
    assert host.as_root(f"ps -o user= -p {main_pid()}").output.strip() == "boinc"

    host.as_volunteer("ebbwork pause")
    host.wait_until(lambda: stopped() == 2, "the task and its child to stop")
    host.wait_until(lambda: "suspended through" in host.as_volunteer("ebbwork status").output, "it")
    first = main_pid()
    host.as_root(f"kill -9 {first}")
    host.wait_until(lambda: main_pid() not in (0, first), "systemd to start it again")
    host.as_root("systemctl stop ebbwork-govern")
    (fault,) = faults(host)
    assert "enabled, but is not running" in fault
    host.as_root("systemctl start ebbwork-govern")
    host.wait_until(lambda: stopped() == 2, "the pause to hold again")

    host.follow("govern.md", "Turn it off")
    host.wait_until(lambda: stopped() == 0, "the task to go on")
    assert system_files(host) == host.files_before


def test_removing_the_package_undoes_it_too(host):
    host.follow("govern.md", "Turn it on")
    host.follow("volunteers.md", "Attach")
    assert system_files(host) != host.files_before
    host.as_volunteer("sudo apt purge --yes ebbwork")
    host.as_root("systemctl is-active boinc-client")
    assert system_files(host) == host.files_before
    assert host.as_root("find / -xdev -path /home -prune -o -name '*ebbwork*' -print").output == ""
