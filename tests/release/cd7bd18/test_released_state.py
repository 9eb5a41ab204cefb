"""Rules, pauses and receipts in state directories that the release wrote."""

import time

import pytest
from released_harness import FORMATS, MATRICES, STORED, expect, expect_among

STATES = [
    (FORMATS / "state", {"throttle": {"multibeam": 40}, "priority": "normal", "numthreads": 1}),
    (STORED / "state", {"throttle": {"multibeam": 35}, "priority": "normal"}),
]
ON_BATTERY = ("rules", "explain", "--assume", "onBattery=true")


@pytest.mark.parametrize("state, limits", STATES)
def test_the_rules_in_use_mean_what_they_did(home, state, limits):
    home.copy(state, home.state)
    (home.state / "last-good-rules").unlink()
    expect(home.json(*ON_BATTERY), limits | {"error": None})


@pytest.mark.parametrize("state, limits", STATES)
def test_the_last_good_rules_stand_in_for_broken_ones(home, state, limits):
    home.copy(state, home.state)
    home.write(home.state / "active.rules", "setThrottle(")
    (home.state / "night.rules").unlink(missing_ok=True)
    expect(home.json(*ON_BATTERY, status=2), limits | {"error": str})


@pytest.mark.parametrize("state", [FORMATS / "state", STORED / "state"])
def test_doctor_finds_no_fault_in_them(home, state):
    home.copy(state, home.state)
    checks = [check for check in home.json("doctor", status=None)["checks"]
              if check["topic"] in ("rules", "wisdom", "permissions")]
    expect_among(checks, {"topic": "rules", "verdict": "ok"})
    assert "fault" not in [check["verdict"] for check in checks]


@pytest.mark.parametrize("pause, end", [
    (FORMATS / "state/pause", 1798436755.990),
    (STORED / "pauses/for-a-century", 4952156027.927),
    (STORED / "pauses/until-resume", float("inf")),
])
def test_a_pause_ends_when_it_was_to(home, pause, end):
    home.copy(pause, home.state / "pause")
    expect(home.json("rules", "explain"), {"paused": {"multibeam": time.time() < end}})
    home.ebbwork("resume")
    expect(home.json("rules", "explain"), {"paused": {"multibeam": False}})


def test_a_task_runs_with_the_releases_rules_wisdom_and_receipts(home):
    home.copy(STORED / "state", home.state)
    expect(home.json("run", MATRICES, "--set", "op=inverse"), {"tasks": [{"status": "done"}]})
    assert not (home.state / "wisdom.json.damaged").exists()
