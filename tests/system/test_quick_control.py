"""`ebbwork pause`, `throttle`, `rules edit`, `rules off` and `rules explain --week`."""

import datetime
import json
import os
import pty
import time

import pytest


@pytest.fixture
def ebbwork(place):
    place.state.mkdir()
    place.environment |= {"TZ": "UTC", "VISUAL": ""}
    return lambda *words, **how: place.ebbwork(*words, "--state-dir", place.state, **how)


def limits(ebbwork):
    return json.loads(ebbwork("rules", "explain", "--json").stdout)


def end_of(file):
    return float(file.read_text().split()[-1])


@pytest.mark.parametrize("words", ["1 hour", "for 60 minutes", "0h 60min", "1h"])
def test_a_pause_takes_its_length_in_several_words(place, ebbwork, words):
    before = time.time()
    ebbwork("pause", *words.split())
    assert before + 3599 < end_of(place.state / "pause") < time.time() + 3601


@pytest.mark.parametrize("words, hour", [("until 18:00", 18), ("Until 6pm", 18), ("until 0:00", 0)])
def test_a_pause_until_a_time_of_day_ends_at_the_next_such_time(place, ebbwork, words, hour):
    before = time.time()
    ebbwork("pause", *words.split())
    end = end_of(place.state / "pause")
    assert end % 86400 == 3600 * hour and before < end <= time.time() + 86400


@pytest.mark.parametrize("words", [
    "pause until", "pause until 25:00", "pause 18:00", "pause soon", "throttle 130%",
    "throttle 2h", "throttle 30% 2", "throttle off 2h",
])
def test_bad_words_change_nothing(place, ebbwork, words):
    assert ebbwork(*words.split(), status=2).stderr.startswith("ebbwork: the ")
    assert not os.listdir(place.state)


def test_a_throttle_only_lowers_outlasts_a_pause_and_ends_by_itself(place, ebbwork):
    (place.state / "active.rules").write_text("setThrottle(linalg, 10%); setGPUThrottle(0, 80%)")
    ebbwork("throttle", "30%", "2h")
    ebbwork("pause")
    assert "still throttled to 30%" in ebbwork("resume").stdout
    found = limits(ebbwork)
    assert found["throttle"] == {"multibeam": 30, "linalg": 10, "period_search": 30}
    assert found["gpu_throttle"] == {"0": 30}
    for end in (["resume"], ["throttle", "off"], ["throttle", "30", "1ms"]):
        ebbwork("throttle", "30%")
        ebbwork(*end)
        assert limits(ebbwork)["throttle"]["multibeam"] == 100


def test_an_edit_takes_effect_only_if_it_is_right(place, ebbwork):
    (place / "a.rules").write_text('include "b.rules"\nsetThrottle(all, 50%)\n')
    (place / "b.rules").write_text("numthreads = 1\n")
    ebbwork("rules", "use", "a.rules")
    place.environment["EDITOR"] = "sed -i 's/50/140/'"
    complaint = ebbwork("rules", "edit", status=2).stderr
    assert "active.rules:2:18: the throttle is 140%" in complaint
    assert limits(ebbwork)["throttle"]["linalg"] == 50
    with open(complaint.split()[-1]) as draft:
        assert "140%" in draft.read()

    # The editor makes 140 of 50, and the second time 40 of 140.
    place.environment["EDITOR"] = "sed -i -e 's/140/40/' -e 's/50/140/'"
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\n")
    ebbwork("rules", "edit", stdin=terminal, env=place.environment | {"TERM": "xterm"})
    found = limits(ebbwork)
    assert (found["throttle"]["linalg"], found["numthreads"]) == (40, 1)
    assert len(list(place.state.glob("draft-*"))) == 1


def test_without_rules_the_edit_starts_from_the_default_profile(place, ebbwork):
    place.environment["EDITOR"] = "true"
    assert "as they were" in ebbwork("rules", "edit").stdout and not os.listdir(place.state)
    place.environment["EDITOR"] = "sed -i s/100%/70%/"
    ebbwork("rules", "edit")
    assert limits(ebbwork)["throttle"]["linalg"] == 70


def test_rules_that_are_turned_off_can_be_had_back(place, ebbwork):
    (place.state / "active.rules").write_text("numthreads = 1")
    way_back = ebbwork("rules", "off").stdout.split("ebbwork rules use ")[1].strip()
    assert limits(ebbwork)["file"] is None
    ebbwork("rules", "use", way_back)
    assert limits(ebbwork)["numthreads"] == 1


def test_rules_are_turned_off_for_each_project_of_a_client(place):
    (place / "BOINC/ebbwork/a.org").mkdir(parents=True)
    (place / "BOINC/client_state.xml").touch()
    place.ebbwork("rules", "use", "quiet", "--boinc-dir", "BOINC")
    assert "rules use quiet" in place.ebbwork("rules", "off", "--boinc-dir", "BOINC").stdout
    assert not list((place / "BOINC").rglob("*.rules"))


def test_the_week_is_a_grid_of_half_hours(place, ebbwork):
    (place / "a.rules").write_text(
        "if weekday == sunday and time >= 9:00 and time < 17:20 then setThrottle(all, 20%) endif\n"
        "if onBattery and time < 1:00 then pause() endif\n"
    )
    words = ["rules", "explain", "a.rules", "--week", "--assume", "onBattery=true"]
    lines = ebbwork(*words).stdout.splitlines()
    signs = {line[5:]: line[2] for line in lines[12:15]}
    paused, slow = signs["paused"], signs.get("throttle 20%")
    for line in lines[4:10]:
        day = (slow if line.startswith("  Sun") else ".") * 17
        assert line[13:].replace(" ", "") == paused * 2 + "." * 16 + day + "." * 13
    assert lines[-1] == "  onBattery is true"

    week = json.loads(ebbwork(*words, "--json").stdout)["week"]
    pause = next(one for one in week[1:] if one["rules"]["paused"]["linalg"])
    start, end = (datetime.datetime.fromisoformat(pause[key]) for key in ("start", "end"))
    assert (start.hour, end - start) == (0, datetime.timedelta(hours=1))
