"""`ebbwork bench`, and the wisdom that the release stored and exported."""

import json
import re
import shutil
import signal
from pathlib import Path

import pytest
from released_harness import (FORMATS, GAPS, MATRICES, NUMBER, STORED, TALLY, UNIT, Each, Either,
                              expect, expect_among, wait_for)

PLAN = {"device": str, "problem": str, "workers": int, "effort": str, "winner": str,
        "over_reference": Either(NUMBER, None), "over_runner_up": Either(NUMBER, None),
        "seconds": dict}
STORED_PLAN = {"device": str, "problem": str, "workers": int, "effort": str, "made_us": int,
               "winner": str, "checked_on": str, "variants": dict}
SQUARES = ("bench", "--kernel", "row_squares", "--device", "cpu")
WISDOMS = [FORMATS / "state/wisdom.json", STORED / "state/wisdom.json",
           STORED / "exported/multibeam.json", STORED / "exported/gaps.json"]


def read(path):
    return json.loads(path.read_text())


def moved_to(device, path):
    """The text of stored wisdom, as if it had been made on that device."""
    return path.read_text().replace(json.dumps(read(path)["plans"][0]["device"]),
                                    json.dumps(device))


@pytest.fixture(scope="module")
def this_cpu(module_home):
    module_home.program = GAPS
    return module_home.json("bench", "--estimate", "--device", "cpu")["plans"][0]["device"]


def test_a_cpu_keeps_the_name_under_which_its_plans_are_stored(this_cpu):
    facts = dict(re.findall(r"^(\w[\w ]*?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M))
    if "avx2" not in facts.get("flags", "").split():
        pytest.skip("this knows only the names of x86-64 CPUs with AVX2")
    model = f"{facts['model name']}, cpu family {facts['cpu family']}, model {facts['model']}"
    assert re.fullmatch(re.escape(model) + r"(, [^;]+)?;( AVX3\w*)* AVX2 SSE4 SSSE3 \w+", this_cpu)


def test_bench_plans_a_family_for_a_unit_and_stores_the_plans(home):
    found = home.json("bench", "--estimate", "--kernel", "spectrum", "--unit", UNIT,
                      "--device", "cpu")
    expect(found, {"problems": int, "plans": Each(PLAN | {"effort": "estimate"}),
                   "rejections": []})
    assert {plan["problem"].split()[0] for plan in found["plans"]} == {"spectrum"}
    assert found["problems"] == len({plan["problem"] for plan in found["plans"]})
    expect(read(home.state / "wisdom.json"), {"plans": Each(STORED_PLAN), "rejections": []})


@pytest.mark.parametrize("family", ["spectrum", "spike", "autocorr", "gaussian", "triplet",
                                    "pulse"])
def test_multibeams_families_keep_their_names(home, family):
    found = home.json("bench", "--show", "--kernel", family, "--device", "cpu")
    assert found["problems"] > 0 and found["plans"] == []


@pytest.mark.parametrize("family", ["solve", "inverse", "triangular", "hermitian", "eigen"])
def test_linalgs_families_keep_their_names(home, family):
    found = home.json("bench", "--show", "--kernel", family, "--unit", MATRICES, "--device", "cpu")
    assert found["problems"] > 0


@pytest.mark.parametrize("flags, effort", [(["--quick"], "quick"), ([], "measure")])
def test_a_race_times_the_variants(home, flags, effort):
    home.program = TALLY
    plan = PLAN | {"problem": "row_squares length=64", "effort": effort, "over_reference": NUMBER}
    found = home.json(*SQUARES, *flags, "--report", "page.html")
    expect(found, {"problems": 1, "plans": Each(plan)})
    expect_among(found["plans"], {"workers": 1, "seconds": {"reference": NUMBER}})
    assert "row_squares" in (home / "page.html").read_text()
    assert home.json(*SQUARES, "--show")["plans"] == found["plans"]


def test_only_again_measures_what_has_a_plan(home):
    def times_made(*flags):
        home.ebbwork(*SQUARES, "--quick", *flags)
        return [plan["made_us"] for plan in read(home.state / "wisdom.json")["plans"]]

    home.program = TALLY
    first = times_made()
    assert first and times_made() == first != times_made("--again")


def test_ctrl_c_ends_a_patient_bench_and_its_plans_are_kept(home):
    def plans():
        wisdom = home.state / "wisdom.json"
        return wisdom.exists() and read(wisdom)["plans"]

    bench = home.start("bench", "--patient", "--kernel", "spectrum", "--kernel", "spike",
                       "--unit", UNIT, "--device", "cpu")
    wait_for(plans, "a plan")
    bench.send_signal(signal.SIGINT)
    home.finish(bench, 130)
    expect(plans(), Each({"effort": "patient"}))


def test_a_wrong_variant_is_rejected(home):
    home.program = TALLY
    found = home.json(*SQUARES, "--estimate", "--unit", home.write("a.rows", bytes([7] * 8)))
    rejection = {"device": str, "problem": "row_squares length=7", "variant": "wrong",
                 "reason": str}
    expect(found, {"plans": Each({"winner": "reference"}), "rejections": Each(rejection)})
    expect(read(home.state / "wisdom.json")["rejections"],
           Each(rejection | {"revision": 1, "made_us": int, "checked_on": str}))


def test_bench_plans_a_named_opencl_device(home, pocl):
    home.program = TALLY
    found = home.json("bench", "--quick", "--kernel", "row_squares", "--device", pocl)
    expect(found["plans"], [PLAN | {"problem": "row_squares length=64", "winner": "rows/64"}])


def test_bench_stores_plans_for_an_attached_project(home):
    home.program = GAPS
    client = home.copy(STORED / "client", "client")
    home.ebbwork("bench", "--estimate", "--device", "cpu", "--boinc-dir", client)
    expect(read(client / "ebbwork/example.org_seti/wisdom.json"), {"plans": Each(STORED_PLAN)})


@pytest.mark.parametrize("wisdom", WISDOMS, ids=lambda path: path.name)
def test_stored_wisdom_is_read_whole_and_another_devices_is_kept(home, wisdom):
    stored = home.write(home.state / "wisdom.json", moved_to("another CPU", wisdom))
    plans = [plan | {"checked_on": str} for plan in read(stored)["plans"]]
    rejections = read(stored)["rejections"]
    home.ebbwork("bench", "--estimate", "--kernel", "spike", "--unit", UNIT, "--device", "cpu")
    home.ebbwork("bench", "--export", "exported.json")
    assert plans
    for plan in plans:
        expect_among(read(home / "exported.json")["plans"], plan)
    expect([one for one in read(stored)["rejections"] if one["device"] == "another CPU"],
           rejections)


@pytest.mark.parametrize("wisdom", WISDOMS, ids=lambda path: path.name)
def test_stored_wisdom_can_be_imported_as_it_is(home, wisdom):
    expect(home.json("bench", "--import", wisdom, "--device", "cpu"), {"plans": list})


@pytest.mark.parametrize("by_import", [True, False])
def test_the_releases_plans_for_this_cpu_are_taken(home, this_cpu, by_import):
    home.program = GAPS
    exported = home.write("exported.json", moved_to(this_cpu, STORED / "exported/gaps.json"))
    if by_import:
        home.ebbwork("bench", "--import", exported, "--device", "cpu")
    else:
        shutil.copy(exported, home.state / "wisdom.json")
    seconds = {"odd": pytest.approx(5.02413e-4), "reference": pytest.approx(1.18998e-3)}
    expect_among(home.json("bench", "--show", "--device", "cpu")["plans"],
                 {"problem": "sieve", "workers": 1, "effort": "measure", "winner": "odd",
                  "seconds": seconds, "over_reference": pytest.approx(2.3685, rel=1e-3)})


def test_damaged_wisdom_is_set_aside(home):
    home.write(home.state / "wisdom.json", "{")
    home.ebbwork("bench", "--show", "--device", "cpu")
    assert (home.state / "wisdom.json.damaged").read_text() == "{"
