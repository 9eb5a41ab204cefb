"""`ebbwork table`."""

import csv
import io
import json
import re

import pytest

UNIT = re.compile("_(jd|hours|degrees|s|hz|hz_per_s|samples|points)$")
LINES = "5.00000000  0.250000  3.000000  0.1   10  -20\n5.00100001  0.125000  2.5  1.5  359  7\n"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def records_in(result):
    kinds = "(?:best_)?(?:spike|autocorr|gaussian|pulse|triplet)"
    for kind, body in re.findall(rf"<({kinds})>(.*?)</\1>", result.read_text("latin-1"), re.S):
        numbers = {tag: float(text) for tag, text in re.findall(r"<(\w+)>([^<]*)</", body)}
        pot = re.search(r"<pot [^>]*>(.*)</pot>", body, re.S)
        yield str(result), kind, numbers, re.findall(r"\d+", pot[1]) if pot else []


def expect_every_field(place, folder):
    expected = [one for path in sorted(folder.glob("*.result.sah")) for one in records_in(path)]
    in_csv = rows_of(place.ebbwork("table", folder).stdout)
    in_json = map(json.loads, place.ebbwork("table", folder, "--json").stdout.splitlines())
    assert len(expected) > 10
    for rows in (in_csv, in_json):
        for row, (result, kind, numbers, pot) in zip(rows, expected, strict=True):
            assert (row.pop("result"), row.pop("kind")) == (result, kind) and row.pop("unit")
            assert (row.pop("pot") or "").split() == pot
            stated = {UNIT.sub("", k): float(v) for k, v in row.items() if v not in ("", None)}
            assert stated == numbers


def test_it_has_every_field_of_every_signal(place, checked_kernels):
    place.ebbwork("run", place.generate("a.wu"), "-o", "out")
    expect_every_field(place, place / "out")


def test_it_has_those_of_the_stock_applications_results_too(place, shared):
    expect_every_field(place, shared / "cases")


def test_it_has_every_trial_period_of_real_results(place, asteroids):
    result = asteroids / "units/atlas_528.out"
    rows = rows_of(place.ebbwork("table", result).stdout)
    values = [[float(text) for text in list(row.values())[2:] if text] for row in rows]
    assert values == [list(map(float, line.split())) for line in result.read_text().splitlines()]


def test_the_headings_have_units_and_the_first_lines_weight_has_a_column_of_its_own(place):
    (place / "in/deep").mkdir(parents=True)
    (place / "in/deep/a.result.txt").write_text(LINES)
    place.ebbwork("table", "in", "-r", "-o", "new/all.csv")
    assert (place / "new/all.csv").read_bytes().decode().split("\r\n") == [
        '"result","line","period_hours","rms","chi_square","dark_area_percent","convexity_weight",'
        '"pole_longitude_degrees","pole_latitude_degrees"',
        '"in/deep/a.result.txt",1,5,0.25,3,,0.1,10,-20',
        '"in/deep/a.result.txt",2,5.00100001,0.125,2.5,1.5,,359,7',
        "",
    ]
    place.ebbwork("table", "in", "-r", "-o", "new/all.csv")
    place.ebbwork("table", "in/deep", "-o", "all.jsonl")
    assert json.loads((place / "all.jsonl").read_text().split("\n")[1])["convexity_weight"] is None


@pytest.mark.parametrize("name, shown", [
    ("=1+1", "'=1+1"), ("@a", "'@a"), ("+a", "'+a"), ("1e5", "'1e5"),
    ("2027-01-31", "'2027-01-31"), ('a,"b"\nc', 'a,"b"\nc'),
])
def test_text_stays_text_in_a_spreadsheet(place, name, shown):
    (place / name).write_text(LINES)
    assert rows_of(place.ebbwork("table", name).stdout)[0]["result"] == shown
    lines = place.ebbwork("table", name, "--json").stdout.splitlines()
    assert json.loads(lines[0])["result"] == name


def test_a_bad_result_is_named_and_the_others_are_kept(place):
    (place / "a.result.txt").write_text(LINES + "1 2 x\n")
    (place / "b.result.txt").write_text(LINES)
    run = place.ebbwork("table", ".", status=2)
    assert "a.result.txt:3: expected a number" in run.stderr and len(rows_of(run.stdout)) == 2
    run = place.ebbwork("table", "a.result.txt", "-o", "b.result.txt", status=2)
    assert "not a table" in run.stderr and (place / "b.result.txt").read_text() == LINES
