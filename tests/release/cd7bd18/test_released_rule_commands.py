"""The subcommands of `ebbwork rules`."""

import shutil

import pytest
from released_harness import NUMBER, Each, Either, expect, expect_among, wait_for

PROFILES = ["default", "full-speed", "gaming", "laptop", "office-hours", "quiet"]


@pytest.mark.parametrize("name", PROFILES)
def test_a_profile_is_listed_shown_checked_and_used(home, name):
    listed = home.json("rules", "list")
    expect(listed, {"in_use": []})
    expect_among(listed["profiles"], {"name": name, "summary": str})
    text = home.ebbwork("rules", "show", name).stdout
    expect(home.json("rules", "show", name), {"name": name, "text": text})
    expect(home.json("rules", "check", name), {"valid": True})

    active = home.state / "active.rules"
    used = home.json("rules", "use", name)
    assert str(active) in used["written"] and used["backups"] == []
    assert text and active.read_text() == text
    expect(home.json("rules", "list"), {"in_use": [{"file": str(active), "profile": name}]})
    expect(home.json("rules", "explain"), {"file": str(active), "profile": name})


def test_use_copies_included_files_and_keeps_edits(home):
    home.write(home.state / "active.rules", "numthreads = 7\n")
    home.write("mine/night.rules", "numthreads = 3\n")
    found = home.json("rules", "use", home.write("mine/a.rules", 'include "night.rules"\n'))
    for name in ("active.rules", "night.rules"):
        assert str(home.state / name) in found["written"]
    expect(found, {"backups": [str(home.state / "active.rules.backup-1")]})
    assert (home.state / "active.rules.backup-1").read_text() == "numthreads = 7\n"
    shutil.rmtree(home / "mine")
    expect(home.json("rules", "explain"), {"numthreads": 3, "profile": None})


@pytest.mark.parametrize("mistake", [
    "setThrottle(all, 140%)", "if idleTime > 5 then pause() endif", "x = 1; x = true",
    "returnAfter = 0s", "noSuchAction()", "version = 999999",
])
def test_a_mistake_is_shown_with_its_place_and_is_not_used(home, mistake):
    home.write("bad.rules", f"# first\n{mistake}\n")
    shown = home.ebbwork("rules", "check", "bad.rules", status=2).stderr
    assert shown.split("bad.rules:2:")[1].split(":")[0].isdigit()
    assert mistake in shown and "^" in shown
    expect(home.json("rules", "check", "bad.rules", status=2),
           {"valid": False, "error": str, "warnings": list, "unknown_sensors": list})
    home.ebbwork("rules", "use", "bad.rules", status=2)
    assert not (home.state / "active.rules").exists()


def test_check_lists_warnings_and_unknown_sensors(home):
    home.write("a.rules", "setThrottle(noSuchApp, 5)\nif gpuLoad(60) > 1 then pause() endif\n")
    expect(home.json("rules", "check", "a.rules"),
           {"valid": True, "error": None, "warnings": Each(str),
            "unknown_sensors": ["gpuLoad(60)"]})


def test_explain_names_the_line_that_set_a_limit_and_gives_the_readings(home):
    home.write("a.rules", "if onBattery or cpuPower > 1 then\n  numthreads = 2\nendif\n")
    found = home.json("rules", "explain", "a.rules", "--assume", "onBattery=true",
                      "--assume", "cpuPower=unknown")
    origin = {"limit": "numthreads", "file": "a.rules", "line": 2, "text": "numthreads = 2",
              "condition": str}
    expect(found, {"file": "a.rules", "profile": None, "error": None, "warnings": list,
                   "set_by": [origin], "sensors": {"onBattery": "true", "cpuPower": None},
                   "gpu_throttle": dict, "other_gpus": {"excluded": False, "throttle": None}})
    assert "onBattery" in found["set_by"][0]["condition"]
    assert "numthreads" in home.ebbwork("rules", "explain", "a.rules").stdout


def test_explain_takes_the_usable_cores_for_granted(home):
    home.write("a.rules", "numthreads = granted")
    cores = home.json("devices")["cpu"]["cores"]
    expect(home.json("rules", "explain", "a.rules"), {"numthreads": cores})


def test_a_real_program_is_seen_unless_none_is_assumed(home):
    program = home / "a-released-program-with-a-long-name"
    shutil.copy(shutil.which("sleep"), program)
    home.spawn(program, 1000)
    home.write("a.rules", f'if isRunning("{program}") then numthreads = 1 endif')
    wait_for(lambda: home.json("rules", "explain", "a.rules")["numthreads"], "the program")
    expect(home.json("rules", "explain", "a.rules", "--assume", "running=none"),
           {"numthreads": None})


def test_suggest_prints_a_valid_rule_file(home):
    found = home.json("rules", "suggest", "100ms")
    program = {"name": str, "cpus": NUMBER, "gpu_percent": NUMBER}
    expect(found, {"programs": Either([], Each(program)), "text": str})
    expect(home.json("rules", "check", home.write("a.rules", found["text"])), {"valid": True})
