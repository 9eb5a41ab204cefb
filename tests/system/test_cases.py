"""The short cases, against the stock application's results."""

import pytest
from harness import reference_verdict, shared_multibeam

CASES = sorted(path.stem for path in shared_multibeam().glob("cases/*.wu")) or ["none"]


@pytest.mark.parametrize("name", CASES)
def test_case_is_strongly_similar(place, shared, name):
    place.ebbwork("run", shared / f"cases/{name}.wu")
    results = shared / f"cases/{name}.result.sah", place / f"{name}.result.sah"
    assert reference_verdict(*results) == (0, "strongly similar")
    assert place.ebbwork("compare", *results).stdout.endswith("\nstrongly similar\n")


def test_a_real_result_is_the_same_with_1_2_and_5_threads(place, shared):
    unit = shared / "cases/overflow_mixed.wu"
    for threads in (1, 2, 5):
        place.ebbwork("run", unit, "-o", threads, "--threads", threads)
    assert len({(place / f"{n}/overflow_mixed.result.sah").read_bytes() for n in (1, 2, 5)}) == 1
