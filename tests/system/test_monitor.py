"""`ebbwork status --watch` on a terminal, which is tmux's."""

import contextlib
import fcntl
import os
import re
import shlex
import shutil
import signal
import subprocess
import time

import pytest
from harness import descendants, read_proc, wait_for

PROMPT = "ready>"


class Terminal:
    def __init__(self, place):
        self.place = place
        shell = ["env", f"PS1={PROMPT}", "bash", "--norc", "--noediting"]
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", 80, "-y", 24, *shell)
        self.await_text(PROMPT)

    def tmux(self, *words):
        # The path of a socket has to be short.
        command = ["tmux", "-S", "tmux-socket", *map(str, words)]
        options = {"cwd": self.place.folder, "env": self.place.environment, "text": True}
        return subprocess.check_output(command, **options)

    def watch(self, *arguments):
        where = arguments or ("--state-dir", self.place.state)
        command = [self.place.bin / "ebbwork", "status", "--watch", *where]
        self.type(shlex.join(map(str, command)), "Enter")
        self.await_text("q quit")

    def type(self, *keys):
        self.tmux("send-keys", *keys)

    def await_text(self, pattern):
        def lines():
            screen = self.tmux("capture-pane", "-p")
            return re.search(pattern, screen, re.M) and screen.splitlines()

        return wait_for(lines, f"the screen to show {pattern}")

    def ask(self, variables):
        return self.tmux("display-message", "-p", variables).strip()

    def modes(self):
        settings = subprocess.check_output(["stty", "-g", "-F", self.ask("#{pane_tty}")])
        return settings, self.ask("#{alternate_on} #{cursor_flag} #{wrap_flag}")

    def monitor(self):
        children = descendants(int(self.ask("#{pane_pid}")))
        return next(pid for pid in children if "--watch" in read_proc(pid, "cmdline"))


@pytest.fixture
def terminal(place):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed; scripts/test does that")
    one = Terminal(place)
    yield one
    one.tmux("kill-server")


def start_tasks(place, count, threads):
    unit = place.generate_steady("unit", 400)
    (place / "in").mkdir()
    for number in range(count):
        os.link(unit, place / f"in/a_long_name_as_a_project_gives_it_{number:03}.wu")
    place.ebbwork("throttle", "1%", "--state-dir", place.state)
    place.start("run", "in", "--threads", threads, stderr=subprocess.DEVNULL)


def test_two_tasks_come_first_and_keys_pause_and_resume_them(place, terminal, checked_kernels):
    start_tasks(place, 2, threads=2)
    terminal.watch()
    lines = terminal.await_text(r"^ebbwork [\d:]+  2 running$")
    assert lines[1].split() == ["task", "app", "done", "state", "left", "deadline"]
    assert all(re.match(r"a_long.*~.*_00\d multibeam .*% 0.01 of 1 CPU", row) for row in lines[2:4])
    assert lines[-2].startswith("Throttled to 1% by ebbwork throttle") and len(lines) == 24
    terminal.type("p")
    assert terminal.await_text("2 paused$")[-2].startswith("Paused by ebbwork pause")
    terminal.type("r")
    terminal.await_text("2 running$")


@pytest.mark.parametrize("threads, counts", [(200, "200 paused"), (2, "2 paused, 198 queued")])
def test_200_tasks_scroll_and_follow_the_size_of_the_terminal(place, terminal, threads, counts):
    place.ebbwork("pause", "--state-dir", place.state)
    start_tasks(place, 200, threads)
    terminal.watch()
    lines = terminal.await_text(f"{counts}$")
    assert sum("multibeam" in line for line in lines) == 20 and "(1-20 of 200)" in lines[-1]
    terminal.type("Down", "PageDown")
    terminal.await_text(r"\(22-41 of 200\)")
    terminal.type("End")
    terminal.await_text(r"\(181-200 of 200\)")
    terminal.tmux("resize-window", "-x", 120, "-y", 40)
    lines = terminal.await_text(r"\(165-200 of 200\)")
    assert sum("a_long_name_as_a_project_gives_it_" in line for line in lines) == 36
    terminal.tmux("resize-window", "-x", 40, "-y", 8)
    lines = terminal.await_text(r"^task +done state$")
    assert sum("0.0%" in line for line in lines) == 4 and "p pause" in lines[-1]


def test_it_shows_a_clients_postponed_and_queued_tasks_with_their_deadlines(place, terminal):
    data = place / "BOINC"
    for folder in ("projects/a.org", "ebbwork/a.org", "slots/0"):
        (data / folder).mkdir(parents=True)
    (data / "slots/0/boinc_temporary_exit").write_text("600\npaused by my.rules:1\n")
    (data / "slots/0/ebbwork.reprieve").touch()
    results = {"later": (2, 50.5), "sooner\x1b[2J": (2, 3.5), "away": (2, -1), "uploaded": (5, 9)}
    (data / "client_state.xml").write_text(
        "<project>\n<master_url>https://a.org/</master_url>\n</project>\n"
        "<workunit>\n<name>unit</name>\n<app_name>period_search</app_name>\n</workunit>\n"
        + "".join(
            f"<result>\n<name>{name}</name>\n<state>{state}</state>\n<wu_name>unit</wu_name>\n"
            f"<report_deadline>{time.time() + 3600 * hours}</report_deadline>\n</result>\n"
            for name, (state, hours) in results.items()
        )
        + "<active_task>\n<project_master_url>https://a.org/</project_master_url>\n"
        "<result_name>away</result_name>\n<slot>0</slot>\n"
        "<checkpoint_fraction_done>0.25</checkpoint_fraction_done>\n</active_task>\n"
    )
    with open(data / "lockfile", "w") as lockfile:
        fcntl.lockf(lockfile, fcntl.LOCK_EX)
        terminal.watch("--boinc-dir", data)
        lines = terminal.await_text("1 postponed, 2 queued$")
    assert re.fullmatch(r"away +period_search +25.0% back in \d+:\d\d +- +overdue", lines[2])
    assert re.fullmatch(r"sooner\?\[2J +period_search +0.0% queued +- +3h", lines[3])
    assert re.fullmatch(r"later +period_search +0.0% queued +- +2d 2h", lines[4])


@pytest.mark.parametrize("end", ["q", "C-c", "C-\\", "C-z", "SIGTERM", "SIGHUP", "SIGABRT"])
def test_every_exit_restores_the_terminal(terminal, end):
    terminal.type("ulimit -c 0", "Enter")
    usual = terminal.modes()
    terminal.watch()
    assert all(now != before for now, before in zip(terminal.modes(), usual))
    monitor = terminal.monitor()
    os.kill(monitor, signal.Signals[end]) if end.startswith("SIG") else terminal.type(end)
    terminal.await_text(rf"{PROMPT}\s*\Z")
    assert terminal.modes() == usual
    if end == "C-z":
        terminal.type("fg", "Enter")
        terminal.await_text("q quit")
        with contextlib.suppress(ProcessLookupError):
            os.kill(monitor, signal.SIGTERM)


def test_a_pipe_gets_the_plain_status_again_and_again(place):
    watch = place.start("status", "--watch", "--state-dir", place.state)
    assert [watch.stdout.readline() for _ in range(4)] == ["No tasks are running.\n", "\n"] * 2
