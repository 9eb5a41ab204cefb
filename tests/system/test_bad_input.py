"""A bad input gets one line and exit status 2, and spoils nothing else."""

import json
import os
import random
import re
import resource

import pytest

pytestmark = pytest.mark.usefixtures("checked_kernels")

SPOILERS = {
    "missing": (lambda unit: None, "cannot open: No such file or directory"),
    "empty": (lambda unit: b"", "the file is empty"),
    "cut_in_header": (lambda unit: unit[:900], "the file is cut short"),
    "cut_in_samples": (lambda unit: unit[:-50], "the file is cut short"),
    "web_page": (lambda unit: b"<html>404</html>", "not a SETI@home work unit"),
    "noise": (lambda unit: random.Random(1).randbytes(5000), "not a SETI@home work unit"),
    "huge": (lambda unit: bytes(65 << 20), "it is over 64 MiB"),
    "base64": (lambda unit: unit.replace(b"x-setiathome", b"base64"), 'encoding "base64"'),
}


def complaints(run):
    return [line for line in run.stderr.splitlines() if not re.search(r"% done|inputs in ", line)]


@pytest.mark.parametrize("name", SPOILERS)
def test_a_bad_unit_is_named_and_the_others_still_run(place, name):
    spoil, cause = SPOILERS[name]
    contents = spoil(place.generate("good.wu").read_bytes())
    if contents is not None:
        (place / "bad.wu").write_bytes(contents)
    (line,) = complaints(place.ebbwork("run", "bad.wu", "good.wu", "-o", "out", status=2))
    assert line.startswith("ebbwork: bad.wu:") and cause in line
    assert os.listdir(place / "out") == ["good.result.sah"]


def test_a_result_given_as_a_unit_is_recognised(place):
    place.ebbwork("run", place.generate("a.wu"))
    assert complaints(place.ebbwork("run", "a.result.sah", status=2)) == [
        "ebbwork: a.result.sah: this is a result, not a work unit"
    ]


def test_a_bad_unit_leaves_an_earlier_result_alone(place):
    place.ebbwork("run", place.generate("a.wu"))
    earlier = (place / "a.result.sah").read_bytes()
    (place / "a.wu").write_text("")
    place.ebbwork("run", "a.wu", status=2)
    assert (place / "a.result.sah").read_bytes() == earlier


def test_two_units_cannot_share_a_result(place):
    units = [place.generate("x/a.wu"), place.generate("y/a.wu", seed=2)]
    (line,) = complaints(place.ebbwork("run", *units, status=2))
    assert f"{units[1]}: its result would replace that of {units[0]}" in line
    assert "generated.1<" in (place / "a.result.sah").read_text()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["run", "."], "the folder has no .wu files"),
        (["run", "in/a.wu", "--app", "astropulse"], 'no app "astropulse"; this build has: multi'),
        (["run", "in/a.wu", "--set", "speed=11"], 'multibeam has no option "speed"'),
        (["run", "in/a.wu", "--set", "speed"], "expected KEY=VALUE"),
        (["run", "in/a.wu", "--threads", "-1"], "--threads"),
        (["run", "in/a.wu", "-o", "in/a.wu"], "cannot create the folder"),
        (["generate", "-o", "in"], "must name a file"),
        (["generate", "-o", "b.wu", "--size", "vast"], "--size"),
        (["frobnicate"], "frobnicate"),
    ],
)
def test_bad_usage_gets_one_line(place, arguments, cause):
    place.generate("in/a.wu")
    (line,) = complaints(place.ebbwork(*arguments, status=2))
    assert cause in line


def test_an_instruction_set_that_the_cpu_lacks_is_refused_by_name(place):
    unit = place.generate("a.wu")
    widest = json.loads(place.ebbwork("devices", "--json").stdout)["cpu"]["simd"]
    place.environment["EBBWORK_SIMD"] = "MMX"
    (line,) = complaints(place.ebbwork("run", unit, status=2))
    assert "EBBWORK_SIMD" in line and "MMX" in line and widest in line


def test_a_result_that_cannot_be_written_whole_does_not_appear(place):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    run = place.ebbwork("run", place.generate("a.wu"), status=1, preexec_fn=limit_file_size)
    assert "File too large" in run.stderr
    assert not list(place.folder.rglob("*result.sah"))
