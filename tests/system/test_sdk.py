"""Apps that are built outside the tree, against the installed SDK."""

import json
import os
import re
import signal
import subprocess

import pytest
from boinc_harness import Client, Project
from harness import ROOT, wait_for
from sdk_harness import ALL_THREE, GAPS, PREFIX, PROJECT, medians, published


@pytest.fixture
def gaps(place):
    place.bin = GAPS
    (place / "a.range").write_text("0 1e9\n")
    return place


def test_the_build_uses_nothing_from_the_tree():
    commands = subprocess.check_output(["ninja", "-C", PROJECT, "-t", "commands"], text=True)
    assert str(PREFIX) in commands
    for own in (PREFIX, PROJECT, ROOT / "tests/sdk/project", ROOT / "examples/gaps"):
        commands = commands.replace(str(own), "")
    assert f"{ROOT}/" not in commands
    programs = ["boinc-ebbwork", "boinc-ebbwork-gpu", "ebbwork", "ebbwork-stub"]
    assert sorted(os.listdir(GAPS)) == programs


def test_headers_bring_in_opencl_and_highway_only_when_asked():
    def libraries(header):
        command = ["c++", "-std=c++20", "-M", "-I.", f"ebbwork/{header}"]
        files = subprocess.check_output(command, cwd=PREFIX / "include", text=True)
        return set(re.findall(r"/(CL|hwy|boinc|spdlog|nlohmann)/", files))

    documented = re.findall(r"^\| `ebbwork/(\S+\.h)`", (ROOT / "docs/sdk.md").read_text(), re.M)
    assert {header: found for header in documented if (found := libraries(header))} == {
        "sdk/opencl.h": {"CL"},
        "kernels/common/simd_targets.h": {"hwy"},
    }


def test_the_tutorial_quotes_the_example():
    example = "".join(file.read_text() for file in (ROOT / "examples/gaps").iterdir())
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    quotes = re.findall(r"```(?:cpp|cmake)\n(.*?)```", tutorial, re.S)
    assert quotes
    assert [one for one in quotes if " ".join(one.split()) not in " ".join(example.split())] == []


def test_a_plain_program_has_arrays(place):
    assert place.spawn([PROJECT / "plain"]).communicate() == ("22 37 47 54 ", "")


def test_the_example_follows_a_rule_and_resumes_to_the_published_values(gaps):
    (gaps / "my.rules").write_text("setThrottle(gaps, 30%)\nnumthreads = 1")
    run = gaps.start("run", "a.range", "--rules", "my.rules", "--threads", 2)

    def under_way():
        return [one for one in gaps.status() if any(t["fraction_done"] > 0 for t in one["tasks"])]

    (status,) = wait_for(under_way, "the first commit")
    assert (status["rules"]["throttle"], status["workers"]) == ({"gaps": 30}, 1)
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait() == 130

    assert "resuming from the checkpoint" in gaps.ebbwork("run", "a.range").stderr
    assert (gaps / "a.gaps").read_text() == published(10**9)


def test_the_example_at_the_ends_of_its_range_and_on_bad_input(gaps):
    cases = {
        "0 0": "primes 0\n",
        "2 3": "primes 1\n",
        "\ufeff2\r\n\r\n6\r\n": "primes 3\ngap 1 after 2\ngap 2 after 3\n",
        "90614336000 90614336001": "primes 0\n",
        "90874329411493 90874329412298": "primes 2\ngap 804 after 90874329411493\n",
    }
    for n, text in enumerate(cases):
        (gaps / f"{n}.range").write_text(text)
    (gaps / "a.range").write_text("1 ten")
    error = gaps.ebbwork("run", ".", status=2).stderr
    for message in (error, gaps.ebbwork("verify", "a.range", status=2).stderr):
        assert re.search(r'a\.range: "ten" is not a whole number', message)
    assert [(gaps / f"{n}.gaps").read_text() for n in range(len(cases))] == list(cases.values())
    assert gaps.ebbwork("compare", "0.gaps", "3.gaps").stdout == "the same\n"
    assert "from byte 8" in gaps.ebbwork("compare", "0.gaps", "1.gaps", status=1).stdout


def test_the_example_gets_the_test_kit_and_bench(gaps):
    (gaps / "a.range").write_text("0 1e7")
    promises = json.loads(gaps.ebbwork("verify", "a.range", "--json").stdout)["promises"]
    assert [promise["breach"] for promise in promises] == [None] * 5
    bench = gaps.ebbwork("bench", "--quick", "--device", "cpu", "--json")
    plans = json.loads(bench.stdout)["plans"]
    assert {plan["problem"] for plan in plans} == {"sieve"}
    assert set(plans[0]["seconds"]) == {"reference", "odd"}


def test_the_example_runs_under_the_client(gaps, boinc):
    (gaps / "a.range").write_text("0 1e8")
    names = ["--input-name", "range", "--output-name", "gaps"]
    project = Project(gaps, [gaps / "a.range"], *names, app="gaps")
    client = Client(gaps, project)
    client.attach()
    client.start()
    report = project.wait_for_reports()["task_0"]
    assert (report["exit_status"], report["message"]) == (0, "")
    assert project.upload(0).read_text() == published(10**8)


def test_the_built_in_apps_include_only_the_sdks_headers_and_kernels():
    sources = [*ROOT.glob("src/apps/*/**/*.cpp"), *ROOT.glob("src/apps/*/**/*.h")]
    assert sources
    for source in sources:
        own = f"src/apps/{source.relative_to(ROOT).parts[2]}/"
        embedded = {f"ebbwork/cl/{kernel.stem}.h" for kernel in (ROOT / own).rglob("*.cl")}
        for header in set(re.findall(r'#include "(.*)"', source.read_text())) - embedded:
            installed = PREFIX / "include/ebbwork" / header.removeprefix("src/")
            assert header.startswith((own, "kernels/")) or installed.exists(), (source, header)


def test_a_built_in_app_keeps_its_commands_in_an_outside_build(place, checked_kernels):
    place.ebbwork("run", place.generate("a.wu"))

    def outputs():
        commands = [
            ("generate", "--app", "multibeam", "--size", "tiny", "-o", "b.wu"),
            ("compare", "a.result.sah", "a.result.sah", "--json"),
            ("report", "a.result.sah", "-o", "a.html"),
        ]
        printed = [place.ebbwork(*command).stdout for command in commands]
        return printed, (place / "b.wu").read_bytes(), (place / "a.html").read_bytes()

    built_in = outputs()
    place.bin = ALL_THREE
    assert outputs() == built_in


def test_multibeam_and_the_example_share_a_dispatcher_with_a_throttle_each(place):
    unit = place.generate("long.wu", "large")
    place.bin = ALL_THREE
    (place / "long.range").write_text("0 1e12")
    place.start("run", unit, "--app", "multibeam", "--threads", 1)
    place.start("run", "long.range", "--app", "gaps", "--threads", 1)

    def cpu_seconds():
        return {task["app"]: task["cpu_s"] for task in place.status()[0]["tasks"]}

    def under_way():
        return [[t["fraction_done"] > 0 for t in one["tasks"]] for one in place.status()]

    wait_for(lambda: under_way() == [[True, True]], "both tasks in one dispatcher")
    # Each in turn is the slower, so that the apps themselves cannot be the cause. Its share is so
    # small that even a loaded machine has more than twice as much for the other.
    for slow, fast in (("multibeam", "gaps"), ("gaps", "multibeam")):
        throttles = {slow: 2, fast: 60, "medians": 100}
        rules = "".join(f"setThrottle({app}, {n}%)\n" for app, n in throttles.items())
        (place.state / "active.rules").write_text(rules)

        def ruled(throttles=throttles):
            (status,) = place.status()
            return status["rules"]["throttle"] == throttles

        wait_for(ruled, "the rules")
        before = cpu_seconds()
        wait_for(lambda: cpu_seconds()[fast] > before[fast] + 1.5, "some work")
        wait_for(lambda: cpu_seconds()[slow] > before[slow], "a little work")
        used = {app: seconds - before[app] for app, seconds in cpu_seconds().items()}
        assert used[slow] < used[fast] / 2


def test_arrays_in_a_slice_are_planned_by_the_dispatcher(place):
    place.bin = ALL_THREE
    (place / "a.in").write_text("x" * 40)
    place.ebbwork("run", "a.in")
    assert (place / "a.out").read_text() == medians(40)
    place.ebbwork("verify", "a.in")
    wisdom = place.state / "wisdom.json"
    wait_for(lambda: wisdom.exists() and "sort type=ulong" in wisdom.read_text(), "the plan")
