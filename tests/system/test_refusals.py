"""Absurd input is refused within a second, and within 1 GB of memory."""

import resource
import time

import pytest
from harness import with_fields

CHIRP = "<chirp_parameter_t></chirp_parameter_t>"
FULL = 63 << 20

ABSURD_UNITS = {
    "no_samples": (lambda unit: with_fields(unit, nsamples=0), "<nsamples>"),
    "endless_samples": (lambda unit: with_fields(unit, nsamples=2**40), "to 16777216"),
    "absent_samples": (lambda unit: with_fields(unit, nsamples=2**24), "the header calls for"),
    "tenfold": (lambda unit: with_fields(unit, nsamples=10 << 20), "a power of two"),
    "nan_rate": (lambda unit: with_fields(unit, sample_rate="nan"), "<sample_rate>"),
    "nan_chirp": (lambda unit: with_fields(unit, chirp_limit="NaN"), "<chirp_limit>"),
    "far_chirps": (lambda unit: with_fields(unit, chirp_limit=1e6), "more than 1600000"),
    "fine_chirps": (lambda unit: with_fields(unit, chirp_resolution=1e-6), "more than 1600000"),
    "many_chirps": (lambda unit: unit.replace("<chirps>", CHIRP * 21000), "over 20000"),
    "endless_chirps": (lambda unit: unit.replace("<chirps>", CHIRP * (FULL // 40)), "over 1 MiB"),
    "many_signals": (lambda unit: with_fields(unit, max_signals=10**9), "0 to 4000"),
    "brackets": (lambda unit: "<" * FULL, "not a SETI@home work unit"),
    "near_tags": (lambda unit: "<workunit_header_" * (FULL // 17), "not a SETI@home work unit"),
    "open_data": (lambda unit: unit.partition("</data>")[0] + "<" * FULL, "never closed"),
    "bad_last_sample": (lambda unit: unit.replace("</data>", "A" * FULL + "~</data>"), "0x7e"),
}
ABSURD_RESULTS = {
    "deep": ("[" * 10**6, "nests too deeply"),
    "wide": ("[" + "{}," * (2 << 20) + "{}]", "over 4000 signals"),
    "long": ("<spike></spike>" * 10**6, "over 20000"),
    "huge": (" " * FULL, "over 16 MiB"),
}
ABSURD_WISDOM = {
    "deep": ("[" * 10**6, "nests too deeply"),
    "wide": ("{" + "".join(f'"{n}":[],' for n in range(500000)) + '"":0}', "not ebbwork's wisdom"),
    "huge": (" " * FULL, "over 8 MiB"),
}


def expect_quick_refusal(place, cause, *arguments):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    start = time.monotonic()
    assert cause in place.ebbwork(*arguments, status=2, preexec_fn=cap_memory).stderr
    print(f"refused in {time.monotonic() - start:.2f} s")
    assert time.monotonic() - start < 1


@pytest.mark.parametrize("name", ABSURD_UNITS)
def test_an_absurd_unit_is_refused(place, name):
    spoil, cause = ABSURD_UNITS[name]
    unit = place.generate("a.wu")
    unit.write_text(spoil(unit.read_text()))
    expect_quick_refusal(place, cause, "run", unit)
    unit.unlink()


@pytest.mark.parametrize("name", ABSURD_RESULTS)
def test_an_absurd_result_is_refused(place, name):
    (place / "a").write_text(ABSURD_RESULTS[name][0])
    expect_quick_refusal(place, ABSURD_RESULTS[name][1], "compare", "a", "a")


@pytest.mark.parametrize("name", ABSURD_WISDOM)
def test_absurd_wisdom_is_refused(place, name):
    (place / "a").write_text(ABSURD_WISDOM[name][0])
    expect_quick_refusal(place, ABSURD_WISDOM[name][1], "bench", "--import", "a")
