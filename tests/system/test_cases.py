"""The short cases, against the stock application's results."""

import pytest
from harness import reference_verdict

# Between them they have every kind of signal, both sample sizes, and an overflow.
TYPICAL = {"arecibo_gaussians", "gaussian_start_up", "overflow_spikes"}


def expect_strongly_similar(place, cases):
    # One run checks the kernels only once.
    place.ebbwork("run", *cases, timeout=None)
    verdicts = {}
    for case in cases:
        results = case.with_suffix(".result.sah"), place / f"{case.stem}.result.sah"
        ours = place.ebbwork("compare", *results, status=None)
        verdicts[case.stem] = reference_verdict(*results), ours.stdout.splitlines()[-1]
    assert verdicts
    assert verdicts == dict.fromkeys(verdicts, ((0, "strongly similar"), "strongly similar"))


def test_typical_cases_are_strongly_similar(place, shared):
    expect_strongly_similar(place, [shared / f"cases/{name}.wu" for name in TYPICAL])


@pytest.mark.slow
def test_every_other_case_is_strongly_similar(place, shared):
    expect_strongly_similar(place, [u for u in shared.glob("cases/*.wu") if u.stem not in TYPICAL])


@pytest.mark.slow
def test_a_real_result_is_the_same_with_1_2_and_5_threads(place, shared):
    unit = shared / "cases/overflow_mixed.wu"
    for threads in (1, 2, 5):
        place.ebbwork("run", unit, "-o", threads, "--threads", threads)
    assert len({(place / f"{n}/overflow_mixed.result.sah").read_bytes() for n in (1, 2, 5)}) == 1
