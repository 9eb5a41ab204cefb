"""The SDK's apps on PoCL."""

import json

import pytest
from gpu_harness import Gpus
from sdk_harness import ALL_THREE, GAPS, medians, published


def kernels_used(place, unit):
    gpus = Gpus(place)
    run = place.ebbwork("run", unit, "--threads", 0, *gpus.flags(), "--json", timeout=600)
    (task,) = json.loads(run.stdout)["tasks"]
    return {name for gpu in task["gpus"] for name in gpu["kernels_s"]}


def test_the_example_gives_the_published_values(place):
    place.bin = GAPS
    (place / "a.range").write_text("0 1e8")
    assert kernels_used(place, "a.range") == {"sieve"}
    assert (place / "a.gaps").read_text() == published(10**8)


@pytest.mark.slow
def test_the_example_s_opencl_variants_race_in_bench(place):
    place.bin = GAPS
    (number,) = Gpus(place).numbers
    report = json.loads(place.ebbwork("bench", "--device", number, "--json").stdout)
    assert report["rejections"] == []
    assert [set(plan["seconds"]) for plan in report["plans"]] == [{"tiles/64", "tiles/256"}]


@pytest.mark.slow
def test_arrays_in_a_slice_live_on_its_device(place):
    place.bin = ALL_THREE
    (place / "a.in").write_text("x" * 40)
    assert kernels_used(place, "a.in") == {"sort_runs", "merge_runs"}
    assert (place / "a.out").read_text() == medians(40)
