"""`ebbwork bench`, and what a dispatcher makes of its wisdom."""

import functools
import json
import os
import re
import signal

import pytest
from harness import wait_for


def bench(place, *arguments, state=None, **options):
    return place.ebbwork("bench", *arguments, "--state-dir", state or place.state, **options)


def plans(place, *arguments, **options):
    return json.loads(bench(place, "--json", *arguments, **options).stdout)["plans"]


def test_it_plans_what_a_unit_needs_and_a_running_task_takes_that_up(place):
    unit = place.generate_steady("a.wu", 8)
    place.ebbwork("run", unit, "--state-dir", place / "other")
    place.state.mkdir()
    (place.state / "active.rules").write_text("setThrottle(all, 1%)")
    stub = place.start_stub("slot", unit)
    wait_for(place.tasks, "the task")

    made = plans(place, "--quick", "--unit", unit)
    families = set("coarse dechirp spectrum spike autocorr gaussian triplet pulse".split())
    assert {plan["problem"].split()[0] for plan in made} == families
    assert json.loads((place.state / "wisdom.json").read_text())["rejections"] == []
    problems = len({plan["problem"] for plan in made})
    log = place.state / "dispatcher.log"
    wait_for(lambda: f"the wisdom has {len(made)} plans" in log.read_text(), "the dispatcher")
    (place.state / "active.rules").unlink()
    assert stub.wait() == 0
    assert (place / "slot/result.sah").read_bytes() == (place / "a.result.sah").read_bytes()

    again = bench(place, "--quick", "--unit", unit)
    assert f"{problems} problems have plans already" in again.stderr
    assert again.stdout == bench(place, "--show", "--unit", unit).stdout


def test_the_environment_can_turn_the_widest_instruction_set_off(place):
    def device_and_winners():
        place.ebbwork("bench", "--estimate", "--kernel", "spike", "--state-dir", place.state)
        made = json.loads((wisdom := place.state / "wisdom.json").read_text())["plans"]
        wisdom.unlink()
        return made[0]["device"].split("; ")[1].split(), {plan["winner"] for plan in made}

    (widest, *rest), _ = device_and_winners()
    place.environment["EBBWORK_SIMD"] = rest[0].lower()
    targets, winners = device_and_winners()
    assert targets == rest
    assert not any(winner.endswith(f"/{widest}") for winner in winners)


def test_an_interrupted_bench_keeps_what_it_learnt(place):
    process = place.start("bench", "--state-dir", place.state)
    wisdom = place.state / "wisdom.json"
    wait_for(lambda: wisdom.exists() and json.loads(wisdom.read_text())["plans"], "a plan")
    process.send_signal(signal.SIGINT)
    assert "the rest run on estimates" in process.communicate()[0]
    assert process.returncode == 130
    assert plans(place, "--show")


def test_exported_wisdom_can_be_imported_elsewhere(place):
    made = plans(place, "--quick", "--kernel", "AutoCorr")
    bench(place, "--export", "plans.json")
    assert plans(place, "--import", "plans.json", state=place / "other") == made != []
    for file, checked in (("plans.json", False), ("other/wisdom.json", True)):
        stored = json.loads((place / file).read_text())["plans"]
        assert {plan["checked_on"] != "" for plan in stored} == {checked}

    (place / "cut.json").write_text((place / "plans.json").read_text()[:200])
    refusal = bench(place, "--import", "cut.json", status=2).stderr
    assert "cut.json: parse error at line 2" in refusal
    assert "expected autocorr, " in bench(place, "--kernel", "fft", status=2).stderr


def test_a_rejection_is_shown_and_holds_until_bench_is_run_again(place):
    options = ["--quick", "--kernel", "autocorr"]
    plans(place, *options)
    file = place.state / "wisdom.json"
    wisdom = json.loads(file.read_text())
    plan = wisdom["plans"][0]
    winner = plan["winner"]
    rejection = {key: plan[key] for key in ("device", "made_us", "checked_on")}
    rejection |= {"problem": "autocorr length=2", "variant": winner, "reason": "it sulks"}
    wisdom["rejections"] = [rejection | {"revision": plan["variants"][winner]["revision"]}]
    file.write_text(json.dumps(wisdom))

    assert f"Rejected: autocorr length=2: {winner}: it sulks" in bench(place, *options).stdout
    assert winner not in plans(place, "--show")[0]["seconds"]
    assert winner in plans(place, *options, "--again")[0]["seconds"]
    assert "Rejected" not in bench(place, "--show").stdout


def test_a_winner_that_only_just_holds_its_place_is_shown_as_tied(place):
    options = ["--kernel", "autocorr"]
    bench(place, "--estimate", *options)
    file = place.state / "wisdom.json"
    wisdom = json.loads(file.read_text())
    for reference_s, shown in ((0.99, "tie"), (1.5, "1.50")):
        for plan in wisdom["plans"]:
            plan["variants"][plan["winner"]]["seconds"] = 1
            plan["variants"]["reference"]["seconds"] = reference_s
        file.write_text(json.dumps(wisdom))
        assert f" {shown} " in bench(place, "--show", *options).stdout
        assert {plan["tied"] for plan in plans(place, "--show", *options)} == {shown == "tie"}


def test_each_kind_of_core_gets_plans_of_its_own(place):
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2 or cores[1] > 31:
        pytest.skip("this needs two cores with low numbers")

    def sets(*some):
        mask = hex(sum(1 << core for core in some))
        return f'cpuset="{mask}" complete_cpuset="{mask}" nodeset="0x1" complete_nodeset="0x1"'

    (place / "hybrid.xml").write_text(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<topology version="2.0">'
        f'<object type="Machine" os_index="0" {sets(*cores)}>'
        f'<object type="NUMANode" os_index="0" {sets(*cores)}/>'
        + "".join(f'<object type="PU" os_index="{core}" {sets(core)}/>' for core in cores)
        + "</object>"
        + "".join(
            f'<cpukind cpuset="{hex(1 << core)}"><info name="CoreType" value="{kind}"/></cpukind>'
            for core, kind in zip(cores, ("IntelCore", "IntelAtom"))
        )
        + "</topology>"
    )
    place.environment["HWLOC_XMLFILE"] = str(place / "hybrid.xml")
    assert "1 of the kind IntelAtom" in place.ebbwork("devices").stdout

    def kinds(*arguments):
        made = plans(place, "--quick", "--kernel", "autocorr", *arguments)
        return [re.search(r"Intel(Core|Atom);", plan["device"])[1] for plan in made]

    assert kinds("--device", "intelatom") == ["Atom"]
    assert kinds() == ["Atom", "Core"]
    assert "expected cpu, IntelCore or IntelAtom" in bench(place, "--device", "x", status=2).stderr


def test_it_plans_for_the_cores_that_its_affinity_mask_allows(place):
    cores = os.sched_getaffinity(0)

    def workers(mask):
        confine = functools.partial(os.sched_setaffinity, 0, mask)
        made = plans(place, "--quick", "--kernel", "autocorr", preexec_fn=confine)
        return {plan["workers"] for plan in made}

    assert workers({min(cores)}) == {1}
    assert len(cores) == 1 or max(workers(cores)) > 1


@pytest.mark.slow
def test_it_ends_with_the_speed_of_each_app_before_and_after(place):
    gains = json.loads(bench(place, "--quick", "--json").stdout)["gains"]
    assert [gain["app"] for gain in gains] == ["multibeam", "linalg", "period_search"]
    assert all(0 < gain["before_s"] != gain["after_s"] > 0 for gain in gains)
    lines = bench(place, "--quick").stdout.splitlines()
    print(*lines[-6:], sep="\n")
    assert lines[-5].split() == ["app", "task", "before", "after", "gain,", "%"]
