"""Absurd files, each with the cause that its refusal names."""

import resource

from harness import with_fields

CHIRP = "<chirp_parameter_t></chirp_parameter_t>"
FULL = 63 << 20

UNITS = {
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
HEADER = "5 0.5 6 1\n0\n0\n1\n6 6\n6\n" + "0.5 1\n" * 4 + "50\n10\n5\n0.1\n"
POINTS = "100000 0\n" + "1 1 1 0 0 1 0 0\n" * 100000
LIGHT_CURVES = {
    "endless_points": (lambda _: HEADER + "39\n" + POINTS * 39, "over 200000 points"),
    "endless_line": (lambda _: HEADER + "1 " * (FULL // 2), "over 1 MiB"),
}
RESULTS = {
    "deep_result": (lambda _: "[" * 10**6, "nests too deeply"),
    "wide_result": (lambda _: "[" + "{}," * (2 << 20) + "{}]", "over 4000 signals"),
    "long_result": (lambda _: "<spike></spike>" * 10**6, "over 20000"),
    "huge_result": (lambda _: " " * FULL, "over 16 MiB"),
}
WISDOM = {
    "deep_wisdom": (lambda _: "[" * 10**6, "nests too deeply"),
    "wide_wisdom": (
        lambda _: "{" + "".join(f'"{n}":[],' for n in range(500000)) + '"":0}',
        "not ebbwork's wisdom",
    ),
    "huge_wisdom": (lambda _: " " * FULL, "over 8 MiB"),
}
ABSURD = UNITS | LIGHT_CURVES | RESULTS | WISDOM


def write(place, name):
    unit = place.generate("a.wu")
    unit.write_text(ABSURD[name][0](unit.read_text()))


def set_limits():
    """Each process inherits them. Work that grows faster than the input would take hours."""
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def expect_refusal(place, name):
    """Of the file that write() has made."""
    if name in UNITS:
        command = ["run", "a.wu"]
    elif name in LIGHT_CURVES:
        command = ["run", "--app", "period_search", "a.wu"]
    elif name in RESULTS:
        command = ["compare", "a.wu", "a.wu"]
    else:
        command = ["bench", "--import", "a.wu"]
    assert ABSURD[name][1] in place.ebbwork(*command, status=2, preexec_fn=set_limits).stderr
    (place / "a.wu").unlink()
