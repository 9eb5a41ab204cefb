"""`ebbwork history`."""

import datetime
import json
import os
import re
import signal
import time

import pytest
from boinc_harness import Project
from governor_harness import Host, OtherProject, exact_cpu_s
from harness import PROGRAM, wait_for
from history_harness import PAUSE, THROTTLE, make_client_with_history


def history(place, *arguments):
    """Of two days, in case it has just been midnight."""
    where = [] if "--boinc-dir" in arguments else ["--state-dir", place.state]
    return json.loads(place.ebbwork("history", "--days", 2, "--json", *where, *arguments).stdout)


def test_it_counts_tasks_and_cpu_time_and_says_which_rule_held_work_back(place, checked_kernels):
    rules = f"setThrottle(all, 50%)\nif isRunning({PROGRAM}) then pause() endif\n"
    (place.state / "active.rules").write_text(rules)
    game = place.start_program(PROGRAM)
    place.start_program("unnamed-program")
    units = [place.generate("secret-a.wu"), place.generate("secret-b.wu")]
    run = place.start("run", *units, "--threads", 1, "--json")
    wait_for(lambda: history(place)["limits"], "the pause to be stored")
    game.kill()
    game.wait()
    tasks = json.loads(run.communicate()[0])["tasks"]

    wait_for(lambda: history(place)["apps"][0]["tasks_done"] == 2, "the tasks to be stored")
    found = history(place)
    (app,) = found["apps"]
    assert (app["project"], app["app"], app["running_s"]) == (None, "multibeam", 0)
    assert app["cpu_s"] == pytest.approx(sum(task["cpu_s"] for task in tasks), abs=0.01)
    assert [(one["state"], one["rule"], round(one["mean_percent"])) for one in found["limits"]] == [
        ("throttled", "active.rules:1: setThrottle(all, 50%)", 50),
        ("paused", f"active.rules:2: pause() (if isRunning({PROGRAM}))", 0),
    ]
    assert [one["sensor"] for one in found["sensors"]] == [f'isRunning("{PROGRAM}"), % of the time']
    stored = b"".join(path.read_bytes() for path in place.state.glob("history-*"))
    assert PROGRAM.encode() in stored and b"unnamed" not in stored and b"secret" not in stored

    os.kill(place.dispatcher(), signal.SIGKILL)
    assert history(place) == found
    place.ebbwork("history", "--clear", "--state-dir", place.state)
    assert not any(PROGRAM.encode() in path.read_bytes() for path in place.state.glob("history-*"))


def test_it_can_be_turned_off_and_on(place, checked_kernels):
    place.ebbwork("history", "--off", "--state-dir", place.state)
    place.ebbwork("run", place.generate("a.wu"))
    wait_for(lambda: not place.dispatchers(), "the dispatcher to leave")
    assert not list(place.state.glob("*.sqlite*")) and history(place)["off"]
    place.ebbwork("history", "--on", "--state-dir", place.state)
    place.ebbwork("run", place.generate("b.wu"))
    wait_for(lambda: [app["tasks_done"] for app in history(place)["apps"]] == [1], "the task")


def test_it_covers_the_tasks_of_other_projects(place, boinc):
    host = Host(place, OtherProject(place, "plain"))
    host.use("setThrottle(all, 25%)")
    host.govern()
    host.client.start()
    (pid,) = host.await_pids("plain")
    wait_for(lambda: any(app["cpu_s"] > 1 for app in history(place, *host.where)["apps"]), "work")
    assert history(place, *host.where)["apps"][0]["cpu_s"] <= exact_cpu_s(pid)
    host.finish()
    wait_for(lambda: history(place, *host.where)["apps"][0]["tasks_done"] == 1, "the task's end")
    (limit,) = history(place, *host.where)["limits"]
    assert (limit["app"], limit["state"]) == ("plain", "throttled") and limit["project"]
    assert limit["mean_percent"] == pytest.approx(25, abs=0.1)


def test_a_task_that_has_handed_its_cpu_back_still_counts_as_paused_and_only_once(place, boinc):
    host = Host(place, Project(place, [place.generate("a.wu")]))
    host.use("pause(); handBackAfter = 2s; returnAfter = 10min")
    start = time.time()
    host.govern()
    host.client.start()
    wait_for(lambda: "postponed" in host.client.log.read_text(), "the task to hand back")
    wait_for(lambda: not list(host.client.data.glob("ebbwork/*/*.socket")), "its dispatcher to go")
    away = time.time()
    time.sleep(11)
    at_least = time.time() - away
    (app,) = history(place, *host.where)["apps"]
    assert at_least < app["paused_s"] < time.time() - start


@pytest.fixture
def past(place):
    make_client_with_history(place / "BOINC", days=9)
    place.environment["TZ"] = "UTC"
    return lambda *words, **how: place.ebbwork("history", *words, "--boinc-dir", "BOINC", **how)


def days_ago(count):
    return datetime.datetime.now(datetime.timezone.utc).date() - datetime.timedelta(count)


def test_a_day_and_a_week_are_added_up_for_each_app_and_rule(past):
    day = days_ago(3)
    text = past(day.isoformat()).stdout
    assert text == past(f"{day:%A}").stdout and text.startswith(f"{day:%A %F}\n")
    rows = [re.split("  +", line.strip()) for line in text.splitlines()]
    totals = ["56", "32h 48min", "12h 36min", "7h 12min", "1h 48min", "2h 24min"]
    assert ["A@home", "period_search", *totals] in rows
    assert ["A@home: einstein", "at 30%", "7h 12min", THROTTLE] in rows
    assert ["A@home: einstein", "paused", "1h 48min", PAUSE] in rows
    week = json.loads(past("yesterday", "--week", "--json").stdout)
    assert [app["tasks_done"] for app in week["apps"]] == [7 * 56] * 2
    assert "No work was recorded." in past(days_ago(30).isoformat()).stdout


def test_a_day_is_that_of_the_local_clock(place, past):
    place.environment["TZ"] = "<+0545>-5:45"
    found = json.loads(past(days_ago(9).isoformat(), "--json").stdout)
    assert found["start"] == f"{days_ago(9)}T00:00:00+0545"
    assert found["apps"][0]["running_s"] == 0.9 * 3600 * (16 - 5.75)


def test_the_page_has_timelines_of_use_limits_and_sensors_and_text_stays_text(place, past):
    past("yesterday", "--report", "day.html")
    page = (place / "day.html").read_text()
    assert re.findall(r"<figcaption><b>(.*?)</b>", page) == [
        "CPUs in use",
        "A@home: einstein, % of the time",
        "A@home: period_search, % of the time",
        "gpuTemperature(0)",
    ]
    assert "07:45: 0.60 CPUs for A@home: einstein" in page and "20:00: paused for 13:30 by" in page
    assert "<b>game" not in page and "&#60;b&#62;game" in page


@pytest.mark.parametrize("day", ["week", "2027-02-30", "12", "01-05"])
def test_a_bad_day_is_refused(past, day):
    assert f'the day is "{day}"' in past(day, status=2).stderr


def test_a_damaged_history_is_named(place, past):
    (place / "BOINC/ebbwork/history.sqlite").write_text("x" * 2000)
    assert "history.sqlite: file is not a database" in past(status=1).stderr
    past("--clear")
    past()
