"""`ebbwork rules`, `pause` and `devices`, and the examples of the reference page."""

import json
import os
import re
import shutil
import sys
import time

import pytest
from harness import EXAMPLE_RULES, PROGRAM, ROOT, read_proc
from namespaces import unshared, with_mounts

REFERENCE = (ROOT / "docs/rules.md").read_text()


def for_every_app(value):
    return dict.fromkeys(("multibeam", "linalg", "period_search"), value)


def rules(place, *arguments, **options):
    return place.ebbwork("rules", *arguments, "--state-dir", place.state, **options)


def explain(place, *arguments, assume=()):
    flags = [word for assumption in assume for word in ("--assume", assumption)]
    return json.loads(rules(place, "explain", "--json", *flags, *arguments).stdout)


def test_every_example_of_the_reference_page_does_what_it_says(place):
    """Each is followed by comments: <!-- ASSUMPTIONS gives JSON -->."""
    examples = re.findall(r"```rules\n(.*?)```\n((?:<!--[^\n]*-->\n)*)", REFERENCE, re.S)
    assert len(examples) == REFERENCE.count("```rules") >= 7
    for text, claims in examples:
        (place / "example.rules").write_text(text)
        assert rules(place, "check", "example.rules").stderr == ""
        outcomes = re.findall(r"<!--(.*) gives (.*)-->", claims)
        assert len(outcomes) == claims.count("<!--") > 0, text
        for assumptions, claim in outcomes:
            found = explain(place, "example.rules", assume=["running=none", *assumptions.split()])
            for by_app in ("throttle", "paused"):
                found[by_app] = {"multibeam": found[by_app]["multibeam"]}
            assert {key: found[key] for key in json.loads(claim)} == json.loads(claim), text


def test_the_reference_page_names_every_sensor_and_profile(place):
    refusal = rules(place, "explain", "default", "--assume", "?=1", status=2).stderr
    sensors = re.split(", | or ", refusal.partition("try running, ")[2].strip())
    profiles = [p["name"] for p in json.loads(rules(place, "list", "--json").stdout)["profiles"]]
    assert len(sensors) > 10 and len(profiles) == 6
    assert [name for name in sensors + profiles if f"`{name}`" not in REFERENCE] == []


def test_check_shows_the_place_the_line_and_the_cure(place):
    (place / "night.rules").write_text("\nif true then\n\tsetTrottle(all, 5)\nendif")
    for command in (["rules", "check"], ["rules", "use"], ["run", "a.wu", "--rules"]):
        run = place.ebbwork(*command, "night.rules", "--state-dir", place.state, status=2)
        assert run.stderr == (
            'night.rules:3:2: "setTrottle" is not an action; did you mean setThrottle?\n'
            "     setTrottle(all, 5)\n"
            "     ^\n"
        )
    assert not (place.state / "active.rules").exists()
    assert not json.loads(rules(place, "check", "night.rules", "--json", status=2).stdout)["valid"]


def test_an_empty_file_is_valid_and_is_pointed_out(place):
    (place / "a.rules").write_text("")
    for command in ("check", "use"):
        assert "a.rules: note: this file is empty" in rules(place, command, "a.rules").stderr


def test_check_and_status_say_which_sensors_are_unknown(place):
    (place / "a.rules").write_text("if gpuLoad(60) > 5 then pause(steam) endif")
    assert "a.rules:1:4: note: gpuLoad(60) is unknown" in rules(place, "check", "a.rules").stdout
    rules(place, "use", "a.rules")
    status = place.ebbwork("status", "--state-dir", place.state).stdout
    assert re.search(r"gpuLoad\(60\) +unknown", status)
    assert 'active.rules:1:31: there is no app "steam"' in status


@pytest.mark.parametrize("name", ["pipe.rules", "folder.rules", "/dev/zero", "huge.rules", "x.y"])
def test_what_is_no_rule_file_is_refused_unread(place, name):
    os.mkfifo(place / "pipe.rules")
    (place / "folder.rules").mkdir()
    with open(place / "huge.rules", "wb") as huge:
        huge.truncate(1 << 36)
    assert rules(place, "check", name, status=2).stderr.startswith(f"ebbwork: {name}: ")


def test_explain_gives_the_limits_now_or_under_assumptions(place):
    (place / "a.rules").write_text(EXAMPLE_RULES)

    def limits(**options):
        found = explain(place, "a.rules", **options)
        return found["throttle"], found["numthreads"], found["excluded_gpus"]

    assert limits() == (for_every_app(100), 8, [])
    running = f"running={PROGRAM.lower()}"
    assert limits(assume=[running]) == (for_every_app(100) | {"multibeam": 20}, 1, [0])
    place.start_program(PROGRAM)
    assert limits() == (for_every_app(100) | {"multibeam": 20}, 1, [0])
    assert limits(assume=["running=none"]) == (for_every_app(100), 8, [])
    text = rules(place, "explain", "a.rules").stdout
    assert re.search(r"GPU 0 +excluded +a.rules:4: excludeGPU\(0\)", text)
    refusal = rules(place, "explain", "a.rules", "--assume", "idleTime=5", status=2).stderr
    assert "expected a duration" in refusal


def test_the_real_machines_load_and_memory_are_known_at_the_first_look(place):
    (place / "a.rules").write_text("if cpuLoad > 0 and freeMemory > 1MB then pause() endif")
    place.spawn(["sh", "-c", "while :; do :; done"])
    assert explain(place, "a.rules")["paused"] == for_every_app(True)


def readings(place, launcher, text):
    (place / "a.rules").write_text(text)
    run = place.spawn([*launcher, place.bin / "ebbwork", "rules", "explain", "--json", "a.rules"])
    stdout, stderr = run.communicate()
    assert run.returncode == 0, stderr
    return list(json.loads(stdout)["sensors"].values())


def test_in_a_pid_namespace_a_program_outside_is_unknown_and_one_inside_is_seen(place):
    place.start_program(PROGRAM)
    launcher = unshared("--pid", "--fork", "--mount-proc")
    text = f"if isRunning({PROGRAM}, ebbwork) then pause() endif"
    assert readings(place, launcher, text) == [None, "true"]


def test_idle_time_comes_from_what_the_desktop_has_told_logind(place):
    pytest.importorskip("jeepney")
    if not shutil.which("dbus-daemon"):
        pytest.skip("dbus-daemon is not installed; scripts/test does that")
    (place / "run/systemd/seats").mkdir(parents=True)
    (place / "run/systemd/seats/seat0").write_text("ACTIVE=2\n")
    # With a mouse, the terminals have no say.
    (place / "input/input/mouse0").mkdir(parents=True)
    launcher = with_mounts({place / "run": "/run", place / "input": "/sys/class"})
    address = place.environment["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:abstract={PROGRAM}"
    bus = place.spawn(["dbus-daemon", "--session", f"--address={address}", "--print-address"])
    assert bus.stdout.readline()
    fake = [sys.executable, ROOT / "tests/system/fake_logind.py", address, place / "session.json"]
    logind = place.spawn(fake)
    assert logind.stdout.readline() == "ready\n"

    def idle_time(**changes):
        session = {"Type": "wayland", "Class": "user", "LockedHint": False, "IdleHint": False}
        (place / "session.json").write_text(json.dumps(session | {"IdleSinceHint": 0} | changes))
        return readings(place, launcher, "if idleTime > 15min then pause() endif")[0]

    five_hours_ago = int((time.time() - 5 * 3600) * 1e6)
    assert idle_time(IdleHint=True, IdleSinceHint=five_hours_ago).startswith("5h")
    assert idle_time(IdleSinceHint=five_hours_ago) == "0s"
    assert idle_time(LockedHint=True) == idle_time(Class="greeter") == "0s"
    assert idle_time() is None
    assert idle_time(Type="tty", IdleHint=True, IdleSinceHint=five_hours_ago) is None
    logind.kill()
    logind.wait()
    assert idle_time(LockedHint=True) is None


def test_use_copies_what_a_file_includes_and_loses_no_edit(place):
    (place / "a.rules").write_text("include b.rules")
    (place / "b.rules").write_text("numthreads = 3")
    rules(place, "use", "Office hours")
    assert "In use: office-hours" in rules(place, "list").stdout
    assert "kept" not in rules(place, "use", "a.rules").stdout
    (place / "b.rules").unlink()
    assert explain(place)["numthreads"] == 3

    (place.state / "active.rules").write_text("numthreads = 5")
    assert "active.rules.backup-1" in rules(place, "use", "gaming").stdout
    assert (place.state / "active.rules.backup-1").read_text() == "numthreads = 5"
    shipped = (ROOT / "rules/profiles/gaming.rules").read_text()
    assert (place.state / "active.rules").read_text() == shipped
    assert rules(place, "show", "gaming").stdout == shipped


def test_use_keeps_the_ten_latest_backups(place):
    place.state.mkdir()
    for number in range(1, 11):
        (place.state / f"active.rules.backup-{number}").write_text(f"numthreads = {number}")
    (place.state / "active.rules.backup-mine").write_text("")
    for number in (11, 12):
        (place.state / "active.rules").write_text(f"numthreads = {number}")
        rules(place, "use", "quiet")
    kept = {path.name: path.read_text() for path in place.state.glob("active.rules.backup-*")}
    expected = {f"active.rules.backup-{n}": f"numthreads = {n}" for n in range(3, 13)}
    assert kept == expected | {"active.rules.backup-mine": ""}


@pytest.mark.parametrize("command", [["rules", "use", "quiet"], ["pause"], ["resume"]])
def test_a_command_that_fails_for_a_client_prints_no_line_of_success(place, command):
    (place / "BOINC").mkdir()
    arguments = [*command, "--state-dir", place.state, "--boinc-dir", "BOINC"]
    run = place.ebbwork(*arguments, status=1)
    assert run.stdout == ""
    assert run.stderr.endswith(f"has reached only those of {place.state}\n")
    found = json.loads(place.ebbwork(*arguments, "--json", status=1).stdout)
    assert found.get("paused") is None and "BOINC" in found["failures"][0]


def test_gaming_pauses_for_minecraft(place):
    game = ["running=none", "running=net.minecraft.client.main.Main", "cpuLoad=0"]
    assert explain(place, "gaming", assume=game)["paused"] == for_every_app(True)


def test_suggest_finds_a_busy_program_and_writes_rules_that_catch_it(place):
    hog = place.spawn([shutil.copy("/bin/dash", place / 'my "hog"'), "-c", "while :; do :; done"])
    (place / "a.rules").write_text(rules(place, "suggest", "2s").stdout)
    assert rules(place, "check", "a.rules").stderr == ""
    assert explain(place, "a.rules")["sensors"]['isRunning("my ?hog?")'] == "true"
    assert explain(place, "a.rules")["throttle"] == for_every_app(25)
    hog.kill()
    hog.wait()
    assert explain(place, "a.rules")["sensors"]['isRunning("my ?hog?")'] != "true"


def test_a_pause_needs_a_unit_and_shows_with_no_task_running(place):
    where = ["--state-dir", place.state]
    assert "expected a duration" in place.ebbwork("pause", "5", *where, status=2).stderr
    place.ebbwork("pause", *where)
    assert "until `ebbwork resume`" in place.ebbwork("status", *where).stdout
    place.ebbwork("resume", *where)
    assert place.ebbwork("status", *where).stdout == "No tasks are running.\n"


def test_devices_lists_the_usable_cores(place):
    def cores(*launcher):
        run = place.spawn([*launcher, place.bin / "ebbwork", "devices", "--json"])
        return json.loads(run.communicate()[0])["cpu"]["cores"]

    allowed = os.sched_getaffinity(0)
    assert cores("taskset", "--cpu-list", max(allowed)) == 1
    if "0::" not in read_proc("self", "cgroup"):
        pytest.skip("this machine does not have version 2 of cgroups")
    (place / "cgroup").mkdir()
    for quota_us, expected in (("max", len(allowed)), (50000, 1), (150000, min(len(allowed), 2))):
        (place / "cgroup/cpu.max").write_text(f"{quota_us} 100000\n")
        assert cores(*with_mounts({place / "cgroup": "/sys/fs/cgroup"})) == expected
