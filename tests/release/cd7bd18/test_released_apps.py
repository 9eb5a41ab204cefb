"""The apps of programs/, as ebbwork_add_app built them."""

import itertools
import json
import math
import os

import numpy
import pytest
from released_harness import GAPS, MATRICES, NUMBER, RESULT, TALLY, Each, expect, expect_among

ROWS = (numpy.arange(40 * 64) ** 2 % 251).reshape(40, 64)
BLOCKS = (numpy.arange(30 * 100) ** 3 % 1009).reshape(30, 100).astype("<i4")


def gaps_below(end):
    is_prime = numpy.ones(end, bool)
    is_prime[:2] = False
    for number in range(2, math.isqrt(end) + 1):
        is_prime[number * number::number] = False
    primes = numpy.flatnonzero(is_prime).tolist()
    lines, widest = [f"primes {len(primes)}"], 0
    for prime, following in itertools.pairwise(primes):
        if following - prime > widest:
            widest = following - prime
            lines.append(f"gap {widest} after {prime}")
    return lines


def tally_of(blocks, full=False):
    sums = blocks.sum(1).tolist()
    lines = [f"{total} {total > max(sums[:i], default=-1):d} {total / 4 if full else 0:.10g}"
             for i, total in enumerate(sums)]
    return ["# sums", *lines, "# end"]


# For each app: its input's name and bytes, and its output's name and lines.
TASKS = {
    "gaps": ("a.range", b"0 2e6", "a.gaps", lambda: gaps_below(2_000_000)),
    "norms": ("a.rows", bytes([64, *ROWS.flat]), "a.sums",
              lambda: [str(total) for total in (ROWS * ROWS).sum(1)]),
    "tally": ("a.ints", BLOCKS.tobytes(), "a.lines", lambda: tally_of(BLOCKS)),
}


@pytest.fixture
def apps(home):
    home.program = TALLY
    home.use_normal_priority()
    return home


def run_task(place, app, *options):
    name, content, output, expected = TASKS[app]
    (task,) = place.json("run", place.write(name, content), *options)["tasks"]
    assert (place / output).read_text().splitlines() == expected()
    return task


@pytest.mark.parametrize("name", ["ebbwork", "ebbwork-stub", "boinc-ebbwork", "boinc-ebbwork-gpu"])
def test_the_executables_lie_in_the_apps_folder(name):
    assert os.access(GAPS.with_name(name), os.X_OK) and os.access(TALLY.with_name(name), os.X_OK)


def test_the_tutorial(apps):
    apps.program = GAPS
    apps.write("slow.rules", "priority = normal\nsetThrottle(gaps, 30%)\n")
    run_task(apps, "gaps", "--rules", "slow.rules")
    expect(apps.json("rules", "explain", "slow.rules"), {"throttle": {"gaps": 30}})
    apps.ebbwork("compare", "a.gaps", apps.copy(apps / "a.gaps", "same.gaps"))
    expect(apps.json("compare", "a.gaps", apps.write("other.gaps", "primes 0\n"), status=1),
           {"verdict": "different", "reason": str})


@pytest.mark.parametrize("app", TASKS)
def test_each_linked_app_runs_on_the_cpu(apps, app):
    expect(run_task(apps, app, "--threads", 3), {"status": "done", "gpus": []})


@pytest.mark.parametrize("app", TASKS)
def test_each_linked_app_runs_on_a_gpu(apps, pocl, app):
    gpu = {"number": pocl, "slices": int, "busy_s": NUMBER, "planning_s": NUMBER,
           "longest_launch_s": NUMBER, "kernels_s": dict}
    task = run_task(apps, app, "--app", app, "--threads", 0, "--gpu", pocl, "--profile")
    expect(task, {"cpu_slices": 0, "gpus": [gpu]})
    kernels = {"gaps": {"sieve": NUMBER}, "norms": {"squares": NUMBER}, "tally": {}}[app]
    expect(task["gpus"][0]["kernels_s"], kernels)
    assert task["gpus"][0]["slices"] > 0 and task["gpus"][0]["kernels_s"]


@pytest.mark.parametrize("app", TASKS)
def test_each_linked_app_keeps_its_promises(apps, app):
    found = apps.json("verify", apps.write(*TASKS[app][:2]), "--app", app)
    expect(found, {"promises": Each({"promise": str, "breach": None})})


def test_verify_fails_for_a_wrong_variant(apps):
    found = apps.json("verify", apps.write("a.rows", bytes([7] * 15)), status=1)
    expect_among(found["promises"], {"breach": str})


def test_the_shipped_apps_can_be_linked_in(apps):
    expect(apps.json("rules", "explain")["throttle"],
           {"tally": 100, "gaps": 100, "norms": 100, "multibeam": 100, "linalg": 100})
    apps.ebbwork("run", MATRICES, "--set", "op=inverse")
    inverses = numpy.load(apps / "matrices.result.npy")
    assert numpy.allclose(inverses[1:] @ numpy.load(MATRICES)[1:], numpy.eye(24))
    apps.ebbwork("compare", RESULT, RESULT, "--app", "multibeam")


def test_options_add_files_and_end_the_job_early(apps):
    apps.write("unit", BLOCKS.tobytes())
    (task,) = apps.json("run", "unit", "--set", "full=yes", "--set", "limit=12")["tasks"]
    expect(task, {"outputs": ["unit.lines", "unit.sorted"],
                  "found": [{"what": "blocks", "count": 12}]})
    assert (apps / "unit.lines").read_text().splitlines() == tally_of(BLOCKS[:12], full=True)
    assert (apps / "unit.sorted").read_bytes() == numpy.sort(BLOCKS[:12]).tobytes()


def test_the_stub_runs_the_first_app_and_passes_on_its_remark(apps):
    apps.write("slot/values", BLOCKS.tobytes())
    apps.run_stub("slot", stub=TALLY.with_name("ebbwork-stub"))
    assert (apps / "slot/lines").read_text().splitlines() == tally_of(BLOCKS)
    assert "tallied 30 blocks" in (apps / "slot/stderr.txt").read_text()


@pytest.mark.parametrize("name, content, options, status, message", [
    ("a.ints", b"abc", [], 2, "a.ints:12: a block is cut short"),
    ("a.ints", b"", ["--set", "odd=1"], 2, "tally has no option odd"),
    ("a.ints", b"\xff" * 400, [], 1, "block 0 has a negative sum"),
    ("a.rows", b"\x40" * 10_001, [], 2, "a.rows"),
], ids=["flaw", "option", "error", "too-large"])
def test_an_apps_error_decides_the_exit_status(apps, name, content, options, status, message):
    apps.write(name, content)
    assert message in apps.ebbwork("run", name, *options, status=status).stderr


def test_compare_asks_the_app(apps):
    apps.write("a.lines", "1 1 0\n")
    expect(apps.json("compare", "a.lines", apps.write("b.lines", "1 1 0\n  ")),
           {"verdict": "the same"})
    expect(apps.json("compare", "a.lines", apps.write("c.lines", "2 1 0\n"), status=1),
           {"verdict": "different", "reason": "the tallies differ"})


def test_each_instruction_set_gets_a_variant_with_its_revision(apps):
    apps.ebbwork("bench", "--estimate", "--kernel", "row_squares", "--device", "cpu")
    variants = json.loads((apps.state / "wisdom.json").read_text())["plans"][0]["variants"]
    expect(variants, {"reference": {"revision": 1}})
    expect([variants[name] for name in variants if name.startswith("lanes/")],
           Each({"revision": 3}))
    if apps.json("devices")["cpu"]["simd"] in ("AVX2", "AVX3"):
        assert "lanes/AVX2" in variants
