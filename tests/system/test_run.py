"""`ebbwork run` and `generate`, as a user meets them."""

import json
import os
import pty
import re
import resource
import signal

import pytest
from harness import BIN, wait_for

pytestmark = pytest.mark.usefixtures("checked_kernels")


def read_until(stream, text):
    for line in stream:
        if text in line:
            return
    pytest.fail(f"never saw {text!r}")


def test_version(place):
    for program in ("ebbwork", "ebbwork-stub", "boinc-ebbwork"):
        output, _ = place.spawn([BIN / program, "--version"]).communicate()
        assert re.fullmatch(rf"{program} \d+\.\d+\.\d+\n", output)


def test_generate_depends_only_on_its_seed(place):
    a, b, c = (place.generate("a.wu", seed=seed).read_bytes() for seed in (7, 7, 8))
    assert a == b != c


def test_every_planted_signal_is_in_the_table(place):
    made = place.ebbwork("generate", "-o", "a.wu", "--size", "tiny").stdout
    found = place.ebbwork("run", "a.wu").stdout

    def rows(table):
        return {(kind, *rest) for kind, _, *rest in map(str.split, table.splitlines()[2:])}

    assert {row[0] for row in rows(made)} == {"spike", "autocorr", "gaussian", "pulse", "triplet"}
    assert rows(made) <= rows(found)


def test_the_result_is_the_same_with_1_2_and_5_threads(place):
    unit = place.generate("a.wu")
    for threads in (1, 2, 5):
        place.ebbwork("run", unit, "-o", threads, "--threads", threads)
    assert len({(place / f"{n}/a.result.sah").read_bytes() for n in (1, 2, 5)}) == 1


def test_a_folder_gives_a_result_for_each_unit_and_nothing_else(place):
    for name in ("in/a.wu", "in/B.WU", "in/it's $(a) <b>.wu", "in/._a.wu", "in/notes.txt"):
        place.generate(name)
    report = json.loads(place.ebbwork("run", "in", "in/a.wu", "-o", "out/new", "--json").stdout)
    assert [task["status"] for task in report["tasks"]] == ["done"] * 3
    assert all(task["cpu_s"] > 0 and task["found"] for task in report["tasks"])
    assert sorted(os.listdir(place / "out/new")) == [
        "B.result.sah",
        "a.result.sah",
        "it's $(a) <b>.result.sah",
    ]


def test_a_folders_units_may_be_named_as_boinc_names_them_and_none_is_skipped_in_silence(place):
    unit = place.generate("in/a.wu").read_bytes()
    for name in ("plain", "16dc18ab.471.208", "blc04.26.125.vlar", "a", "a.wu.bak"):
        (place / "in" / name).write_bytes(unit)
    (place / "in/README").write_text("These are units.")
    run = place.ebbwork("run", "in", "-o", "out")
    names = ["16dc18ab.471.208", "a", "blc04.26.125.vlar", "plain"]
    assert sorted(os.listdir(place / "out")) == [f"{name}.result.sah" for name in names]
    assert re.findall(r"(\S+) is passed over", run.stderr) == ["in/a", "in/a.wu.bak"]


def test_options_for_a_file_of_no_known_kind_say_which_app_got_them(place):
    (place / "a.csv").write_text("1, 2\n3, 4\n")
    run = place.ebbwork("run", "a.csv", "--set", "op=inverse", status=2)
    assert "a.csv: no app knows it by its name or contents, so multibeam gets it" in run.stderr


def test_a_name_need_not_be_utf_8(place):
    name = os.fsdecode(b"caf\xe9 \xc3\xa9")
    place.ebbwork("generate", "-o", f"{name}.wu", "--size", "tiny", "--json")
    run = place.ebbwork("run", f"{name}.wu", "--json", errors="surrogateescape")
    (task,) = json.loads(run.stdout)["tasks"]
    assert (place / task["input"]).is_file()
    assert {type(one["fft_length"]) for one in task["found"]} == {int}
    place.ebbwork("report", task["result"], "-o", "page.html", "--json")
    assert "caf\ufffd \u00e9.result.sah" in (place / "page.html").read_bytes().decode()


def test_a_name_may_be_as_long_as_the_file_system_allows(place):
    longest = "a" * 252 + ".wu"
    place.generate(longest)
    assert "its name is too long" in place.ebbwork("run", longest, status=2).stderr
    run = place.ebbwork("generate", "-o", f"a{longest}", status=2)
    assert run.stderr == f"ebbwork: a{longest}: File name too long\n"


def test_a_write_past_the_size_limit_is_reported_and_leaves_nothing(place):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (place / "a.result.txt").write_text("5.00000000  0.250000  3.000000  0.1   10  -20\n")
    for arguments in (("generate", "--size", "tiny"), ("report", "a.result.txt")):
        run = place.ebbwork(*arguments, "-o", "out/file", preexec_fn=limit, status=1)
        assert run.stderr == "ebbwork: out/file: cannot write: File too large\n"
        assert os.listdir(place / "out") == []


def test_the_last_task_gets_the_threads_that_the_others_left(place):
    units = [place.generate("a.wu"), place.generate("b.wu", "large")]
    run = place.start("run", *units, "--threads", 4)
    read_until(run.stdout, "a.result.sah: done")
    wait_for(lambda: place.tasks()["b"]["granted_cpus"] == 4, "four CPUs for one task")


def test_a_finished_unit_is_skipped_until_it_or_its_result_changes(place):
    def status():
        return json.loads(place.ebbwork("run", "a.wu", "--json").stdout)["tasks"][0]["status"]

    place.generate("a.wu")
    assert [status(), status()] == ["done", "already done"]
    place.generate("a.wu", seed=2)
    assert status() == "done"
    (place / "a.result.sah").write_text("spoilt")
    assert status() == "done"


@pytest.fixture
def steady_unit(place):
    return place.generate_steady("a.wu")


@pytest.mark.parametrize("ending", ["ctrl_c", "kill"])
def test_an_interrupted_run_resumes_to_the_same_result(place, steady_unit, ending):
    place.ebbwork("run", steady_unit, "-o", "whole")
    run = place.start("run", steady_unit, "-o", "cut", "--threads", 1)
    read_until(run.stderr, "% done")
    if ending == "ctrl_c":
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait() == 130
        assert "run the same command to resume" in run.stderr.read()
        assert not place.stubs()
    else:
        run.kill()
        wait_for(lambda: not place.stubs(), "the stub to follow")
    assert not list((place / "cut").rglob("*result.sah"))

    place.ebbwork("run", steady_unit, "-o", "cut", "--set", "a=slip", status=2)
    again = place.ebbwork("run", steady_unit, "-o", "cut")
    assert float(re.search(r"resuming from the checkpoint at (.*)%", again.stderr)[1]) >= 10
    assert os.listdir(place / "cut") == ["a.result.sah"]
    assert (place / "cut/a.result.sah").read_bytes() == (place / "whole/a.result.sah").read_bytes()


def test_ctrl_z_stops_the_work(place):
    # A group without a parent in its session would ignore the signal.
    options = {"start_new_session": False, "preexec_fn": os.setpgrp}
    run = place.start("run", place.generate("a.wu", "large"), **options)
    wait_for(place.tasks, "the task to start")
    os.killpg(run.pid, signal.SIGTSTP)
    wait_for(lambda: place.status()[0]["workers"] == 0, "the workers to go")
    os.killpg(run.pid, signal.SIGCONT)
    wait_for(lambda: place.status()[0]["workers"] > 0, "the workers to come back")


def test_a_terminal_gets_a_bar_with_the_time_left(place):
    unit = place.generate("a.wu", "large")
    screen, terminal = pty.openpty()
    place.start("run", unit, stderr=terminal, env=place.environment | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    while not re.search(rb"\r\x1b\[K\[[#.]+\] +\d+% done, [\d:]+ left  a", shown):
        shown += os.read(screen, 4096)
    os.close(screen)
    assert b"\n" not in shown


def test_a_pipe_gets_plain_lines(place, steady_unit):
    lines = place.ebbwork("run", steady_unit).stderr.splitlines()
    assert 1 <= len(lines) <= 10
    assert all(re.fullmatch(r" *\d+% done(, [\d:]+ left)?  a", line) for line in lines)


def test_an_overflow_is_a_result_and_says_so(place):
    unit = place.generate("a.wu")
    unit.write_text(unit.read_text().replace("<max_signals>30<", "<max_signals>3<"))
    assert "SETI@Home Informational message -9 result_overflow" in place.ebbwork("run", unit).stderr
    assert "</result>" not in (place / "a.result.sah").read_text()
