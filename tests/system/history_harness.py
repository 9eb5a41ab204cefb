"""Writes a history in version 1 of its format, without ebbwork."""

import math
import sqlite3
import time

TABLES = """
PRAGMA page_size = 1024;
CREATE TABLE activities (id INTEGER PRIMARY KEY, project TEXT, app TEXT, state INTEGER, rule TEXT,
    UNIQUE (project, app, state, rule));
CREATE TABLE uses (period INTEGER, activity INTEGER, ms INTEGER, allowed_ms INTEGER, cpu_ms INTEGER,
    finished_tasks INTEGER, PRIMARY KEY (period, activity)) WITHOUT ROWID;
CREATE TABLE sensors (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE readings (period INTEGER, sensor INTEGER, ms INTEGER, integral REAL, highest REAL,
    PRIMARY KEY (period, sensor)) WITHOUT ROWID;
CREATE TABLE absences (project TEXT, app TEXT, rule TEXT, since REAL, until REAL,
    PRIMARY KEY (project, app));
PRAGMA user_version = 1;
"""

THROTTLE = "active.rules:3: setThrottle(all, 30%) (if time < 8:00)"
PAUSE = "active.rules:6: pause() (if isRunning(<b>game))"


def make_client_with_history(data, days, apps=("period_search", "einstein"), sensors=1):
    """The days end with yesterday, in UTC. Each is throttled until 8:00, and paused from 20:00 to
    22:00. In a period of full speed, an app has two CPUs and finishes a task. At all times, another
    of its tasks is suspended, and stands for a tenth of the time."""
    (data / "ebbwork").mkdir(parents=True)
    (data / "client_state.xml").write_text(
        "<project>\n<master_url>https://a.org/</master_url>\n<project_name>A@home</project_name>\n"
        "</project>\n<app>\n<name>period_search</name>\n</app>\n"
    )
    today = int(time.time()) // 86400 * 96
    database = sqlite3.connect(data / "ebbwork/history.sqlite")
    database.executescript(TABLES)
    for number, app in enumerate(apps):
        rows = [(4 * number + state, app, state, rule)
                for state, rule in enumerate(["", THROTTLE, PAUSE, ""])]
        database.executemany("INSERT INTO activities VALUES (?, 'a.org', ?, ?, ?)", rows)
    names = [(number, f"gpuTemperature({number})") for number in range(sensors)]
    database.executemany("INSERT INTO sensors VALUES (?, ?)", names)
    for period in range(today - 96 * days, today):
        hour = period % 96 // 4
        state, share = (1, 0.3) if hour < 8 else (2, 0) if hour in (20, 21) else (0, 1)
        for first in range(0, 4 * len(apps), 4):
            database.executemany("INSERT INTO uses VALUES (?, ?, ?, ?, ?, ?)", [
                (period, first + state, 810_000, 810_000 * share, 1_800_000 * share, share == 1),
                (period, first + 3, 90_000, 90_000, 0, 0),
            ])
        mean = 40 + 30 * share + 3 * math.sin(period)
        rows = [(period, number, 900 * mean, mean + 6) for number in range(sensors)]
        database.executemany("INSERT INTO readings VALUES (?, ?, 900000, ?, ?)", rows)
    database.commit()
    database.close()
