"""`ebbwork govern` under the real BOINC client, with apps that know nothing of ebbwork."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from boinc_harness import BOINC, CLIENT, STRANGER, VOLUNTEER, Project
from governor_harness import Host, OtherProject, exact_cpu_s, is_stopped, load_of
from gpu_harness import Gpus
from harness import PROGRAM, descendants, has_ended, read_proc, wait_for, worker_threads

pytestmark = pytest.mark.usefixtures("boinc")

# With the plain app's speed, this gives the shortest time limit that the client enforces.
TIME_LIMIT_S = 125


def start(place, *kinds, own=None, **options):
    projects = [OtherProject(place, kind) for kind in kinds]
    host = Host(place, *projects, *([own] if own else []), **options)
    host.client.start()
    host.govern()
    return host


def own_project(place, fineness=2000):
    return Project(place, [place.generate_steady("a.wu", fineness)])


def await_stopped(pids):
    wait_for(lambda: all(map(is_stopped, pids)), "the tasks to stop")


def await_running(pids):
    """The last of them has to work, and none may stop meanwhile."""
    wait_for(lambda: not any(map(is_stopped, pids)), "the tasks to go on")
    before = exact_cpu_s(pids[-1])

    def has_worked():
        assert not any(map(is_stopped, pids))
        return exact_cpu_s(pids[-1]) > before + 0.3

    wait_for(has_worked, "some work")


def test_rules_bind_other_projects_tasks_which_go_on_when_the_governor_is_killed(place):
    host = start(place, "single", "wrapper")
    pids = host.await_pids("single") + host.await_pids("wrapper", 2)
    host.use(f"setThrottle(wrap*, 25%)\nif isRunning({PROGRAM}) then pause() endif\n")
    host.await_limits(single=100, wrapper=25)
    assert read_proc(host.governor.pid, "comm") == "boinc-governor\n"
    assert load_of(pids[1:], 3) < 0.35
    assert "mine.rules" not in host.ebbwork("status").stdout
    assert "25%    active.rules:1: setThrottle(wrap*, 25%)" in host.ebbwork("status").stdout

    place.start_program(PROGRAM)
    await_stopped(pids)
    (rule,) = {json.dumps(task["set_by"]) for task in host.status()["tasks"]}
    assert json.loads(rule)["line"] == 2

    second = place.ebbwork("govern", *host.where, "--gui-rpc-port", host.client.port, status=1)
    assert "another `ebbwork govern` is running" in second.stderr
    # This reaches the watchdog too.
    os.killpg(host.governor.pid, signal.SIGKILL)
    host.governor.wait()
    await_running(pids)
    host.finish()


def test_rules_and_a_pause_reach_a_project_that_is_attached_later(place):
    host = Host(place, OtherProject(place, "single"))
    host.ebbwork("rules", "use", "quiet")
    host.ebbwork("pause")
    state = host.client.data / "ebbwork/example.org"
    state.mkdir()
    (dormant,) = json.loads(host.ebbwork("status", "--json").stdout)["dormant"]
    assert dormant["state_dir"] == str(state) and dormant["rules"]["profile"] == "quiet"
    assert dormant["rules"]["paused"]["multibeam"]
    refusal = place.ebbwork("resume", "--state-dir", state, status=1).stderr
    assert "resume them with --boinc-dir" in refusal

    (state / "active.rules").write_text("numthreads = 7")
    host.ebbwork("rules", "use", "laptop")
    assert (state / "active.rules.backup-1").read_text() == "numthreads = 7"
    assert (state / "active.rules").samefile(state.parent / "active.rules")


@pytest.mark.parametrize("arguments, complaint", [
    (["--boinc-dir", "absent"], "absent: there is no such folder"),
    (["--boinc-dir", ".", "--gui-rpc-port", "70000"], "--gui-rpc-port"),
    (["--boinc-dir", ".", "--rules", "bad.rules"], "bad.rules:1:18: the throttle is 140%"),
])
def test_bad_arguments_are_refused(place, arguments, complaint):
    (place / "bad.rules").write_text("setThrottle(all, 140%)")
    assert complaint in place.ebbwork("govern", *arguments, status=2).stderr


@pytest.mark.slow
def test_numthreads_counts_all_tasks_and_none_is_throttled_twice(place):
    own = own_project(place)
    host = start(place, "single", "threads", own=own)
    host.use("numthreads = granted / 4")
    host.await_limits(single=25, threads=25, multibeam=25)

    def own_cpus():
        return [task["allowed_cpus"] for task in place.tasks().values()]

    wait_for(lambda: own_cpus() == [0.25], "the dispatcher to take its part")
    (stub,) = place.stubs()
    assert not any(time.sleep(0.01) or is_stopped(stub) for _ in range(100))
    assert load_of([*host.pids(), place.dispatcher()], 4) < 1.15

    folder = host.others["threads"].folder_name
    host.use(f'setThrottle(project("{own.url}"), 40%); pause(project("{folder}"))')
    host.await_limits(single=100, threads=0, multibeam=40)
    wait_for(lambda: own_cpus() == [0.4], "the rule for its project")

    # The project's own file, as a release wrote it, takes its tasks out of the machine's rules.
    own_file = host.client.data / "ebbwork" / own.folder_name / "active.rules"
    own_file.unlink()
    own_file.write_text("setThrottle(all, 70%)")
    wait_for(lambda: own_cpus() == [0.7], "the project's own rules")
    assert "has its own rules" in host.ebbwork("doctor", status=None).stdout

    host.stop_governor()
    own_file.unlink()
    (place / "other.rules").write_text("setThrottle(all, 30%)")
    host.govern("--rules", "other.rules")
    host.await_limits(single=30, threads=30, multibeam=30)
    wait_for(lambda: own_cpus() == [0.3], "the governor's rules")
    host.governor.kill()
    wait_for(lambda: own_cpus() == [0.4], "the machine's rules again")
    host.finish()


@pytest.mark.slow
def test_a_frozen_governor_lets_go_and_later_takes_hold_again(place):
    host = start(place, "wrapper")
    pids = host.await_pids("wrapper", 2)
    host.use("pause(); handBackAfter = 1h")
    for target in (host.governor.pid, -host.governor.pid):
        await_stopped(pids)
        os.kill(target, signal.SIGSTOP)
        time.sleep(6)
        await_running(pids)
        os.kill(target, signal.SIGCONT)
    await_stopped(pids)
    first = host.watchdog()
    os.kill(first, signal.SIGKILL)
    wait_for(lambda: host.watchdog() != first, "a new watchdog")
    host.stop_governor()
    await_running(pids)
    host.finish()


@pytest.mark.slow
def test_a_long_pause_goes_through_the_client_and_gives_way_to_the_volunteer(place):
    host = start(place, "wrapper", leave_apps_in_memory=1)
    pids = host.await_pids("wrapper", 2)
    host.use("handBackAfter = 2s")

    def pause():
        host.ebbwork("pause")
        wait_for(lambda: host.modes() == ("never", "auto"), "the client to suspend")

    def resume():
        host.ebbwork("resume")
        host.await_limits(wrapper=100)

    pause()
    assert "All work is suspended through the client" in host.ebbwork("status").stdout
    # The wrapper has to be running to read the client's messages.
    wait_for(lambda: [is_stopped(pid) for pid in pids] == [False, True], "the wrapper to obey")
    resume()
    wait_for(lambda: host.modes() == ("auto", "auto"), "the client to resume")
    await_running(pids)

    for mode in (["never", 3600], ["never"]):
        pause()
        host.client.command("--set_run_mode", *mode)
        time.sleep(3)
        resume()
        time.sleep(7)
        assert host.modes() == ("never", "auto" if len(mode) == 2 else "never")
        host.client.command("--set_run_mode", "auto")

    pause()
    time.sleep(1)
    host.client.command("--set_run_mode", "always")
    wait_for(lambda: host.status()["suspension"] == "overridden", "the governor to give way")
    await_running(pids)
    resume()
    host.ebbwork("pause")
    wait_for(lambda: host.modes() == ("never", "always"), "the next pause")
    host.governor.kill()
    wait_for(lambda: host.modes() == ("always", "always"), "the lease to end")
    await_running(pids)
    host.finish()


@pytest.mark.slow
def test_a_task_that_the_volunteer_suspends_stays_so(place):
    host = start(place, "wrapper", leave_apps_in_memory=1)
    pids = host.await_pids("wrapper", 2)
    host.use("setThrottle(all, 50%)")
    for _ in range(3):
        host.await_limits(wrapper=50)
        host.task("wrapper", "suspend")
        wait_for(lambda: load_of(pids[1:], 1) == 0, "the child to stop")
        assert load_of(pids[1:], 5) == 0
        host.task("wrapper", "resume")
        wait_for(lambda: load_of(pids[1:], 1) > 0, "the child to go on")
    host.task("wrapper", "suspend")
    wait_for(lambda: load_of(pids[1:], 6) == 0, "the child to stop")
    host.governor.kill()
    assert load_of(pids[1:], 3) == 0
    host.task("wrapper", "resume")
    await_running(pids)
    host.finish()


@pytest.mark.slow
def test_gpu_limits_bind_only_the_task_on_that_gpu_and_a_long_exclusion_frees_it(place):
    (number,) = Gpus(place, disguised=True).numbers
    host = start(place, "single", "gpu")
    host.use(f"setThrottle(all, 60%); setGPUThrottle({number}, 20%); excludeGPU({number + 1})")
    host.await_limits(single=60, gpu=20)
    assert [task["gpu"] for task in host.status()["tasks"] if task["uses_gpu"]] == [number]
    (pid,) = host.pids("gpu")
    assert load_of([pid], 3) < 0.3
    wait_for(lambda: exact_cpu_s(pid) > 2, "its kernel to be built")

    host.use(f"excludeGPU({number}); handBackAfter = 3s")
    wait_for(lambda: has_ended(pid), "the GPU's task to quit")
    time.sleep(15)
    assert (host.modes("GPU"), host.modes(), host.pids("gpu")) == (
        ("never", "auto"), ("auto", "auto"), [])
    await_running(host.pids("single"))
    host.use("")
    host.await_pids("gpu")
    host.finish()


@pytest.mark.slow
def test_a_task_in_a_virtual_machine_is_limited_through_the_client(place):
    host = start(place, "machine", "single", leave_apps_in_memory=1)
    (pid,), (neighbour,) = host.await_pids("machine"), host.await_pids("single")
    host.use("setThrottle(all, 50%)")
    host.await_limits(machine=50, single=50)
    assert "task_0 runs in a virtual machine" in host.ebbwork("status").stdout

    def await_mode(mode):
        def has_it():
            # The client already takes half of the neighbour's time.
            assert not is_stopped(pid) and not is_stopped(neighbour)
            return host.modes()[0] == mode

        wait_for(has_it, f"the mode {mode}")

    for mode in ("never", "auto", "never"):
        await_mode(mode)
    assert load_of([pid], 40) < 0.7
    host.finish()


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["setThrottle(all, 10%)", "pause(); handBackAfter = 1h"])
def test_no_task_runs_into_its_time_limit(place, rule):
    project = OtherProject(place, "single", "--fpops-bound", TIME_LIMIT_S * 1e9)
    host = Host(place, project, OtherProject(place, "wrapper"), leave_apps_in_memory=1)
    host.use(rule)
    host.client.start()
    host.govern()
    host.await_pids("single")
    time.sleep(TIME_LIMIT_S + 15)
    assert project.reports() == {}
    assert "has used much of its time limit" in host.ebbwork("status").stdout
    host.use("")
    host.finish()
    assert project.reports()["task_0"]["cpu_time"] < 0.3 * TIME_LIMIT_S


@pytest.mark.slow
def test_it_waits_for_the_client_and_outlives_it(place):
    host = Host(place, OtherProject(place, "single"))
    host.use("pause(); handBackAfter = 1h")
    host.govern()
    wait_for(lambda: "no BOINC client answers" in (host.status().get("problem") or ""), "a try")
    for end in (host.client.quit, host.client.kill):
        host.client.start()
        pids = host.await_pids("single")
        await_stopped(pids)
        end()
        wait_for(lambda: has_ended(pids[0]), "the task to end with its client")
    host.client.start()
    host.await_limits(single=0)
    host.use("")
    host.finish()


@pytest.mark.slow
def test_the_client_of_another_data_directory_is_left_alone(place):
    host = Host(place, OtherProject(place, "single"))
    host.client.start()
    pids = host.await_pids("single")
    (place / "other/projects").mkdir(parents=True)
    shutil.copy(host.client.data / "gui_rpc_auth.cfg", place / "other")
    host.where = ["--boinc-dir", place / "other"]
    host.use("pause(); handBackAfter = 0s")
    host.govern()
    wait_for(lambda: "are not in" in (host.status().get("problem") or ""), "the complaint")
    await_running(pids)
    assert host.modes() == ("auto", "auto")


@pytest.mark.slow
def test_it_needs_only_the_clients_user_and_never_shows_the_password(public_place):
    place = public_place
    host = Host(place, OtherProject(place, "single"))
    client = host.client
    (client.data / "projects").rename(place / "projects")
    client.hand_to_users()
    shutil.copytree(place / "projects", client.data / "projects", dirs_exist_ok=True)
    subprocess.run(["chown", "-R", f"{CLIENT['user']}:{CLIENT['group']}", client.data], check=True)
    client.start(program=shutil.copy(BOINC, place.bin), **CLIENT)
    pids = host.await_pids("single")
    (client.data / "gui_rpc_auth.cfg").write_text("changed-secret")
    host.govern(**CLIENT)

    def governors(user):
        run = host.ebbwork("status", "--json", status=None, **user)
        return json.loads(run.stdout)["governors"]

    wait_for(lambda: [one["connected"] for one in governors(VOLUNTEER)] == [True], "the governor")
    host.ebbwork("pause", **VOLUNTEER)
    await_stopped(pids)
    assert "permission denied" in host.ebbwork("resume", status=1, **STRANGER).stderr
    assert governors(STRANGER) == []
    doctor = host.ebbwork("doctor", status=1, **VOLUNTEER).stdout
    assert "gui_rpc_auth.cfg: the client refuses the password" in doctor
    assert "secret" not in doctor + host.log.read_text() + json.dumps(governors(VOLUNTEER))
    host.ebbwork("resume", **VOLUNTEER)
    host.finish()


@pytest.mark.slow
def test_all_tasks_keep_to_the_efficiency_cores_until_the_governor_ends(place):
    cores = os.sched_getaffinity(0)
    if not {0, 1} <= cores:
        pytest.skip("this needs the first two cores")
    # hwloc reads the kinds of core from a made-up /sys.
    for core in range(os.cpu_count()):
        folder = place / f"root/sys/devices/system/cpu/cpu{core}"
        (folder / "topology").mkdir(parents=True)
        (folder / "cpu_capacity").write_text("400\n" if core == 1 else "1024\n")
        for name in ("core_cpus", "package_cpus"):
            (folder / "topology" / name).write_text(f"{1 << core:x}\n")
    (place / "root/proc").mkdir()
    place.environment |= {"HWLOC_FSROOT": str(place / "root"), "HWLOC_COMPONENTS": "linux,stop"}
    host = start(place, "wrapper", own=own_project(place))
    pids = host.await_pids("wrapper", 2)

    def masks(threads):
        return {frozenset(os.sched_getaffinity(thread)) for thread in threads}

    threads = [int(thread) for pid in pids for thread in os.listdir(f"/proc/{pid}/task")]
    dispatcher = place.dispatcher()
    wait_for(lambda: place.fraction_done("task_0") > 0, "ebbwork's task to work")
    host.use("useCores(efficiency)")
    wait_for(lambda: masks(threads) == {frozenset({1})}, "the other project's task to move")
    wait_for(lambda: [read_proc(t, "status").count("Cpus_allowed_list:\t1\n")
                      for t in worker_threads(dispatcher)] == [1], "the worker to move")
    (watchdog,) = descendants(host.governor.pid)
    host.governor.kill()
    wait_for(lambda: has_ended(watchdog), "the watchdog to end")
    assert masks(threads) == {frozenset(cores)}
