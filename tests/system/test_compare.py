"""`ebbwork compare`, on right and wrong results."""

import json
import random
import re
import subprocess
import sys

import pytest
from harness import reference_verdict

RECORD = re.compile(r"<((?:best_)?(?:spike|autocorr|gaussian|pulse|triplet))>.*?</\1>", re.DOTALL)
# Roughly the validator's limit for each field; the others have a relative limit of 1%, or none.
LIMITS = {"ra": 0.00066, "decl": 0.01, "time": 1 / 86400, "freq": 0.01, "chirp_rate": 0.01}


def nudge_field(record, rng):
    tag, value = rng.choice(re.findall(r"<(\w+)>([^<\n]+)</\1>", record))
    change = LIMITS.get(tag, 0.01 * float(value)) * rng.choice([-1.1, -0.9, 0.9, 1.1])
    return record.replace(f"<{tag}>{value}<", f"<{tag}>{float(value) + change:.14g}<")


def spoil(text, rng):
    harms = [
        lambda record: "",
        lambda record: record + record,
        lambda record: record.replace("best_", ""),
        lambda record: record[: record.rindex("<")],
        lambda record: re.sub("<freq>.*<", "<freq>nan<", record),
        *[lambda record: nudge_field(record, rng)] * 10,
    ]
    harm, share = rng.choice(harms), rng.choice([0.05, 0.2, 0.5, 0.9])
    return RECORD.sub(lambda found: harm(found[0]) if rng.random() < share else found[0], text)


def our_verdict(place, expected, actual):
    run = place.ebbwork("compare", expected, actual, status=None)
    return run.returncode, (run.stdout.splitlines() or ["different"])[-1]


def test_agrees_with_the_reference_checker_on_spoilt_results(place, shared):
    rng = random.Random(1)
    seen = set()
    for expected in sorted(shared.glob("*/*.result.sah")) * 5:
        (place / "actual").write_text(spoil(expected.read_text(), rng))
        verdict = reference_verdict(expected, place / "actual")
        assert our_verdict(place, expected, "actual") == verdict
        seen.add(verdict)
    assert len(seen) == 4


def test_reads_the_reference_checkers_json(place, shared):
    result = shared / "cases/legacy_reference.result.sah"
    listing = subprocess.check_output([sys.executable, shared / "compare.py", "--to-json", result])
    (place / "list.json").write_bytes(listing)
    (place / "object.json").write_text(json.dumps({"signals": json.loads(listing)[1:]}))
    assert our_verdict(place, result, "list.json") == (0, "strongly similar")
    assert our_verdict(place, "object.json", result) == (1, "weakly similar")


@pytest.fixture
def result(place, checked_kernels):
    place.ebbwork("run", place.generate("a.wu"))
    return place / "a.result.sah"


def test_names_the_signal_that_is_missing(place, result):
    (place / "less").write_text(re.sub("<triplet>.*?</triplet>", "", result.read_text(), 1, re.S))
    report = json.loads(place.ebbwork("compare", result, "less", "--json", status=1).stdout)
    assert report["verdict"] == "weakly similar"
    assert [signal["kind"] for signal in report["missing"]] == ["triplet"]
    assert report["unexpected"] == []


def test_a_file_that_is_no_result_is_bad_input(place, result):
    run = place.ebbwork("compare", result, "a.wu", status=2)
    assert run.stderr == "ebbwork: a.wu: this is not a result: it has no signals\n"


def test_a_result_that_cannot_be_opened_is_bad_input(place, result):
    run = place.ebbwork("compare", result, "absent", status=2)
    assert run.stderr == "ebbwork: absent: cannot open: No such file or directory\n"
