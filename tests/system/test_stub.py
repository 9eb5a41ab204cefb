"""The stub by itself: as SETI@home's benchmark tools run it, and in a slot made by hand."""

import fcntl
import json
import os
import re
import signal

import pytest
from harness import BIN, wait_for
from slot_harness import ACCOUNT_KEY, UnitTask, furnish_slot


@pytest.mark.parametrize("arguments", [[], ["-standalone"], ["--nographics", "-verbose"]])
def test_a_folder_with_a_work_unit_gets_a_result(place, checked_kernels, arguments):
    unit = place.generate("a.wu")
    assert place.start_stub("slot", unit, *arguments).wait() == 0
    place.ebbwork("run", unit)
    assert (place / "slot/result.sah").read_bytes() == (place / "a.result.sah").read_bytes()
    notes = (place / "slot/stderr.txt").read_text()
    assert float(re.search(r"the task took ([\d.]+) s of CPU time", notes)[1]) > 0.02


def test_a_folder_without_one_gets_an_error_that_a_person_can_see(place):
    stub = place.spawn([BIN / "ebbwork-stub"])
    assert stub.communicate()[1] == "work_unit.sah: cannot open: No such file or directory\n"
    assert stub.returncode == 2
    assert not list(place.folder.glob("result.sah*"))


def test_it_can_be_stopped_while_an_earlier_run_still_holds_its_output(place, checked_kernels):
    (place / "slot").mkdir()
    with open(place / "slot/result.sah.part", "w") as output:
        fcntl.flock(output, fcntl.LOCK_EX)
        waiting = place.start_stub("slot", place.generate("a.wu"))
        log = place / "slot/stderr.txt"
        wait_for(lambda: log.exists() and "waiting for the dispatcher" in log.read_text(), "a note")
        waiting.send_signal(signal.SIGINT)
        assert waiting.wait() == 130
        patient = place.start_stub("slot", place / "a.wu")
        wait_for(lambda: log.read_text().count("waiting for") == 2, "another note")
    assert patient.wait() == 0


def test_it_names_its_api_version_for_the_servers_tools():
    assert re.search(rb"\nAPI_VERSION_\d+\.\d+\.\d+\n", (BIN / "ebbwork-stub").read_bytes())


def start_in_slot(place, unit, fields, *arguments):
    furnish_slot(place, place / "slots/0", fields)
    return place.start_stub("slots/0", unit, *arguments)


def granted(place):
    def tasks():
        return [task for one in place.status("--boinc-dir", place.folder) for task in one["tasks"]]

    return wait_for(tasks, "the task to start")[0]


GPU = {"gpu_type": "ATI", "gpu_device_num": 1, "gpu_usage": 0.5, "ncpus": 1.25}


def client_at_half_speed(release):
    version = dict(zip(("major_version", "minor_version", "release"), release.split(".")))
    return version | {"global_preferences": "\n<cpu_usage_limit>50</cpu_usage_limit>\n"}


@pytest.mark.parametrize(
    "fields, arguments, cpus, gpu",
    [
        ({"ncpus": 3}, [], 3, None),
        ({"ncpus": 3}, ["--nthreads", 2], 2, None),
        ({"ncpus": 1}, ["--nthreads", 8], 1, None),
        (GPU, ["--device", 0], 1.25, {"type": "ATI", "device": 1, "share": 0.5}),
        ({"ncpus": 1}, ["--device", 2], 1, {"type": "", "device": 2, "share": 1}),
        (client_at_half_speed("8.2.5") | {"ncpus": 3}, [], 1.5, None),
        (client_at_half_speed("8.2.6"), [], 1, None),
        (client_at_half_speed("8.2.5") | GPU, [], 1.25, {"type": "ATI", "device": 1, "share": 0.5}),
    ],
)
def test_the_grant_is_the_clients_and_the_command_line_can_only_lower_it(
    place, fields, arguments, cpus, gpu
):
    start_in_slot(place, place.generate_steady("a.wu", 100), fields, *arguments)
    task = granted(place)
    assert (task["name"], task["granted_cpus"], task["granted_gpu"]) == ("t", cpus, gpu)


def test_the_client_is_told_of_the_memory_that_the_dispatcher_uses_for_the_task(place):
    task = UnitTask(place, "a", place.generate("a.wu", "small"), ncpus=0.2).start()
    wait_for(lambda: task.take_report() is not None and task.memory_bytes, "a figure")
    # The samples alone take 8 MiB.
    assert 8 << 20 < task.memory_bytes < 64 << 20


def test_a_signal_under_the_client_is_no_failure(place):
    stub = start_in_slot(place, place.generate_steady("a.wu", 100), {})
    wait_for(lambda: granted(place)["fraction_done"] > 0, "some progress")
    stub.terminate()
    assert stub.wait() == 0
    assert not (place / "slots/0/boinc_finish_called").exists()
    ours = [place / "slots/0/ebbwork.checkpoint", place / "slots/0/stderr.txt"]
    for path in (*ours, place / "ebbwork/p/dispatcher.log"):
        assert ACCOUNT_KEY.encode() not in path.read_bytes()


def test_a_task_that_is_ended_while_it_finishes_is_not_run_again(place):
    (place / "slots/0").mkdir(parents=True)
    (place / "slots/0/result.sah").symlink_to("../../projects/p/t_out")
    stub = start_in_slot(place, place.generate("a.wu"), {})
    wait_for((place / "slots/0/ebbwork.finished").exists, "the result")
    stub.kill()
    stub.wait()
    assert start_in_slot(place, place / "a.wu", {}).wait() == 0
    assert (place / "slots/0/boinc_finish_called").exists()
    assert (place / "projects/p/t_out").read_text().endswith("</result>")
    assert (place / "ebbwork/p/dispatcher.log").read_text().count("task t: multibeam starts") == 1


def test_a_stub_that_loses_its_dispatcher_after_an_upgrade_asks_to_be_restarted(place):
    place.use_own_copy("bin")
    stub = start_in_slot(place, place.generate_steady("a.wu", 100), {})
    granted(place)
    dispatcher = place / "bin/boinc-ebbwork"
    upgraded = dispatcher.read_bytes() + b"another build"
    dispatcher.unlink()
    dispatcher.write_bytes(upgraded)
    dispatcher.chmod(0o755)
    os.kill(place.dispatchers()[0], signal.SIGKILL)
    assert stub.wait() == 0
    assert "upgraded" in (place / "slots/0/boinc_temporary_exit").read_text()


def test_a_dispatcher_that_keeps_dying_fails_no_task_under_the_client(place):
    place.use_own_copy("bin")
    (place / "bin/boinc-ebbwork").write_text("#!/bin/sh\nsleep 0.2\n")
    assert start_in_slot(place, place.generate("a.wu"), {}).wait() == 0
    assert "keeps stopping" in (place / "slots/0/boinc_temporary_exit").read_text()
    assert place.start_stub("standalone", place / "a.wu").wait() == 1


def test_standard_error_says_what_ran_the_task_and_what_it_found(place):
    assert place.start_stub("slot", place.generate("a.wu")).wait() == 0
    text = (place / "slot/stderr.txt").read_text()
    simd = json.loads(place.ebbwork("devices", "--json").stdout)["cpu"]["simd"]
    version = place.ebbwork("--version").stdout.strip()
    assert re.search(rf"^{version} on .+ with {simd}$", text, re.M)
    assert "\nfound: kind spike, power " in text and "CPU time" in text.splitlines()[-1]
