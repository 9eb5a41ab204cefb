"""The short cases, against the stock application's results."""

from harness import reference_verdict


def test_every_case_is_strongly_similar(place, shared):
    # One run checks the kernels only once.
    place.ebbwork("run", shared / "cases", timeout=900)
    verdicts = {}
    for case in (shared / "cases").glob("*.wu"):
        results = case.with_suffix(".result.sah"), place / f"{case.stem}.result.sah"
        ours = place.ebbwork("compare", *results, status=None)
        verdicts[case.stem] = reference_verdict(*results), ours.stdout.splitlines()[-1]
    assert verdicts
    assert verdicts == dict.fromkeys(verdicts, ((0, "strongly similar"), "strongly similar"))


def test_a_real_result_is_the_same_with_1_2_and_5_threads(place, shared):
    unit = shared / "cases/overflow_mixed.wu"
    for threads in (1, 2, 5):
        place.ebbwork("run", unit, "-o", threads, "--threads", threads)
    assert len({(place / f"{n}/overflow_mixed.result.sah").read_bytes() for n in (1, 2, 5)}) == 1
