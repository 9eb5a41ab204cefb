"""`ebbwork rules`, `pause` and `devices`, and the examples of the reference page."""

import json
import os
import re
import shutil

import pytest
from harness import EXAMPLE_RULES, PROGRAM, ROOT, read_proc
from namespaces import with_mount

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


def test_suggest_finds_a_busy_program_and_writes_rules_that_catch_it(place):
    hog = place.spawn([shutil.copy("/bin/dash", place / 'my "hog"'), "-c", "while :; do :; done"])
    (place / "a.rules").write_text(rules(place, "suggest", "2s").stdout)
    assert rules(place, "check", "a.rules").stderr == ""
    assert explain(place, "a.rules")["sensors"]['isRunning("my ?hog?")'] == "true"
    assert explain(place, "a.rules")["throttle"] == for_every_app(25)
    hog.kill()
    hog.wait()
    assert explain(place, "a.rules")["sensors"]['isRunning("my ?hog?")'] == "false"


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
        assert cores(*with_mount(place / "cgroup", "/sys/fs/cgroup")) == expected
