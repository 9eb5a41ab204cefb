"""`ebbwork rules suggest` turns the client's preferences into rules that do the same."""

import json

import pytest

FROM_THE_WEB = """<global_preferences>
<run_on_batteries>1</run_on_batteries>
<venue name="work">
  <run_on_batteries>0</run_on_batteries>
  <run_if_user_active/>
  <run_gpu_if_user_active>0</run_gpu_if_user_active>
  <idle_time_to_run>5</idle_time_to_run>
  <cpu_usage_limit>80</cpu_usage_limit>
</venue>
</global_preferences>
"""
OVERRIDE = """<global_preferences>
<cpu_usage_limit>60.000000</cpu_usage_limit>
<start_hour>18.5</start_hour><end_hour>8</end_hour>
<day_prefs><day_of_week>0</day_of_week><start_hour>0</start_hour><end_hour>24</end_hour></day_prefs>
</global_preferences>
"""
CONFIG = """<cc_config><options>
<exclusive_app>a") then pause() endif #</exclusive_app>
<exclusive_app>My Game.exe</exclusive_app>
<exclusive_gpu_app>vlc</exclusive_gpu_app>
</options></cc_config>
"""
CALM = ["running=none", "onBattery=false", "idleTime=1h", "cpuLoad=0", "weekday=mon", "time=20:00"]


@pytest.fixture
def data(place):
    folder = place / "boinc"
    folder.mkdir()
    (folder / "client_state.xml").write_text("<client_state>\n<host_venue>work</host_venue>\n")
    (folder / "global_prefs.xml").write_text(FROM_THE_WEB)
    (folder / "global_prefs_override.xml").write_text("\ufeff" + OVERRIDE, newline="\r\n")
    (folder / "cc_config.xml").write_text(CONFIG)
    return folder


def test_the_rules_do_what_the_preferences_do(place, data):
    text = place.ebbwork("rules", "suggest", "1ms", "--boinc-dir", data).stdout
    (place / "a.rules").write_text(text)
    assert place.ebbwork("rules", "check", "a.rules").stderr == ""

    def outcome(*assumptions):
        flags = [word for one in (*CALM, *assumptions) for word in ("--assume", one)]
        found = json.loads(place.ebbwork("rules", "explain", "a.rules", "--json", *flags).stdout)
        assert found["throttle"]["multibeam"] <= 60
        return "paused" if found["paused"]["multibeam"] else found["other_gpus"]["excluded"]

    for free in ([], ["time=18:30"], ["time=7:59"], ["weekday=sun", "time=12:00"]):
        assert outcome(*free) is False, free
    for cause in ("onBattery=true", "time=8:00", "time=18:29", "running=My Game.exe", "cpuLoad=30"):
        assert outcome(cause) == "paused", cause
    for cause in ("running=vlc", "idleTime=4min"):
        assert outcome(cause) is True, cause


def test_a_broken_file_is_named_and_left_out(place, data):
    (data / "cc_config.xml").write_text("<cc_config>\n<options>\n</cc_config>")
    run = place.ebbwork("rules", "suggest", "1ms", "--boinc-dir", data)
    assert "cc_config.xml:3" in run.stderr and "version = 1" in run.stdout
