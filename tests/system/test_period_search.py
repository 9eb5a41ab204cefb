"""The period search, through the commands."""

import json
import re
import shutil
import signal
from xml.etree import ElementTree

import pytest
from asteroids_harness import URL, checkers_verdict, generate, shortened
from harness import ROOT, wait_for

RESULT = "".join(
    f"{5 + n / 1000:.8f}  {0.2 + abs(n - 7) / 100:.6f}  {4 + n / 10:.6f}  0.4 {30 * n:4}  -12\n"
    for n in range(12)
)


def test_the_search_finds_a_generated_asteroid(place):
    flags = ["--app", "period_search", "--size", "tiny", "--seed", 2, "--json"]
    (planted,) = json.loads(place.ebbwork("generate", "-o", "a.in", *flags).stdout)["planted"]
    (task,) = json.loads(place.ebbwork("run", "a.in", "-o", "out", "--json").stdout)["tasks"]
    assert task["result"] == "out/a.result.txt"
    best = task["found"][0]
    assert best["period (h)"] == pytest.approx(planted["period (h)"], rel=1e-5)
    for angle in ("pole longitude", "pole latitude"):
        assert best[angle] == pytest.approx(planted[angle], abs=5)


def test_a_unit_is_recognised_by_any_name_and_however_it_was_saved(place):
    text = shortened(generate(place, "a.in"), 2, weight=10)
    (place / "units").mkdir()
    (place / "units/ps_261115_input_6651_108").write_text(text)
    (place / "units/notes").write_text("Not a unit\n")
    saved = "\ufeff# From the survey\r\n" + text.replace(" ", "\t").replace("\n", "\r\n\r\n")
    (place / "curves.txt").write_bytes(saved.encode())
    place.ebbwork("run", "units", "--threads", 1)
    place.ebbwork("run", "curves.txt", "--threads", 5)
    results = sorted(place.folder.glob("*.result.txt"))
    assert [path.name.partition(".result")[0] for path in results] == [
        "curves.txt", "ps_261115_input_6651_108"]
    assert results[0].read_text() == results[1].read_text()
    assert len(results[0].read_text().splitlines()) == 2


def test_four_rounds_of_tuning_give_the_same_bytes_on_any_threads(place, asteroids):
    for threads in (1, 5):
        place.ebbwork("run", asteroids / "cases/tiny.in", "-o", threads, "--threads", threads)
    assert (place / "1/tiny.result.txt").read_text() == (place / "5/tiny.result.txt").read_text()
    place.ebbwork("compare", asteroids / "cases/tiny.out", "5/tiny.result.txt")


def test_multibeams_files_stay_its_own_whatever_their_names(place, checked_kernels):
    (place / "units").mkdir()
    shutil.copy(place.generate("units/a.wu"), place / "units/a")
    shutil.copy(place / "units/a", place / "b.in")
    place.ebbwork("run", "b.in", "units")
    assert sorted(path.name for path in place.folder.glob("*.sah")) == [
        "a.result.sah", "b.in.result.sah"]
    (place / "a.result.sah").rename(place / "result.txt")
    assert "strongly similar" in place.ebbwork("compare", "result.txt", "b.in.result.sah").stdout


def test_a_bad_unit_gets_its_line_and_cause(place):
    lines = generate(place, "a.in").read_text().splitlines()
    lines[20] = lines[20].replace(".", ",", 2)
    (place / "bad").write_text("\n".join(lines))
    error = place.ebbwork("run", "bad", status=2).stderr
    assert error.startswith("ebbwork: bad:21: expected the 8 numbers of point 5 of ")
    assert "has no option" in place.ebbwork("run", "a.in", "--set", "a=1", status=2).stderr
    assert not [*place.folder.glob("*.result.txt")]


def test_an_interrupted_search_resumes_to_the_same_bytes(place):
    unit = generate(place, "a.in")
    place.ebbwork("run", unit, "-o", "whole")
    (place / "slow.rules").write_text("setThrottle(period_search, 5%)")
    run = place.start("run", unit, "--rules", "slow.rules", "--threads", 1)
    wait_for(lambda: place.fraction_done("a") > 0, "a commit")
    assert place.tasks()["a"]["app"] == "period_search"
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130
    assert "resuming from the checkpoint" in place.ebbwork("run", unit).stderr
    assert (place / "a.result.txt").read_text() == (place / "whole/a.result.txt").read_text()


def test_the_stub_takes_the_files_and_flags_of_the_projects_own_app(place):
    (place / "slot").mkdir()
    (place / "slot/period_search_in").write_text(shortened(generate(place, "a.in"), 1, weight=10))
    flags = ["--app", "period_search", "--optimization", 5, "--device", 0]
    stub = place.spawn([place.bin / "ebbwork-stub", *flags], cwd=place / "slot")
    assert stub.communicate()[1] == "" and stub.returncode == 0
    assert len((place / "slot/period_search_out").read_text().split()) == 6


def test_attach_knows_the_project(place):
    folder = place / "BOINC/projects/asteroidsathome.net_boinc"
    folder.mkdir(parents=True)
    (place / "BOINC/account_asteroidsathome.net_boinc.xml").write_text("<account/>")
    for url in (URL, "http://asteroidsathome.net/boinc"):
        assert "--app-name" not in place.ebbwork("attach", "--project", url).stdout
        (version,) = ElementTree.parse(folder / "app_info.xml").findall("app_version")
        fields = [version.findtext(tag) for tag in ("app_name", "version_num", "cmdline")]
        assert fields == ["period_search", "10222", "--app period_search"]


def strayed(count):
    return RESULT.replace("-12", "-15", count)


VERDICTS = {
    "faithful": [
        RESULT, RESULT.replace("\n", "\r\n"), strayed(3), RESULT.replace("-12", "-13"),
        RESULT.replace("0.200000", "0.200021"), RESULT.replace("0.200000", "0.219000"),
    ],
    "valid": [
        strayed(4), RESULT.replace("0.4", "0.8", 1), RESULT.replace("0.200000", "0.221000"),
        RESULT.replace("  ", " "), RESULT.replace("5.00", "5.01"), RESULT.replace("\n", "\r"),
    ],
    "different": [
        RESULT.rstrip(), RESULT + RESULT, RESULT.replace("0.200000", "0.301000"),
        RESULT.replace("5.007", "7.600"),
    ],
    "invalid": [
        None, "", RESULT + "1 2 3\n", RESULT.replace("0.200000", "nan"), "\ufeff" + RESULT,
        RESULT.replace("-12", "south"),
    ],
}


def each_verdict(place):
    (place / "expected").write_text(RESULT)
    for verdict, texts in VERDICTS.items():
        for text in texts:
            (place / "actual").unlink(missing_ok=True)
            if text is not None:
                (place / "actual").write_bytes(text.encode())
            yield (int(verdict != "faithful"), verdict), text


def test_compare_gives_four_verdicts(place):
    for expected, text in each_verdict(place):
        done = place.ebbwork("compare", "expected", "actual", status=None)
        assert (done.returncode, done.stdout.splitlines()[-1]) == expected, text
    assert json.loads(place.ebbwork("compare", "expected", "expected", "--json").stdout) == {
        "verdict": "faithful", "remarks": ["12 lines, 12 identical, 0 stray (3 allowed)"]}
    (place / "cut").write_text(RESULT + "1\n")
    assert "cut:13: " in place.ebbwork("compare", "cut", "expected", status=2).stderr


def test_those_are_the_verdicts_of_the_shared_checker(place, asteroids):
    for expected, text in each_verdict(place):
        assert checkers_verdict(place / "expected", place / "actual") == expected, text


def test_report_plots_the_rms_and_lists_the_best_periods(place):
    (place / "results").mkdir()
    (place / "results/<b>.result.txt").write_text(RESULT.replace(" 210  -12", "-150  100"))
    wide = (f"{2 + n / 1e4:.8f} {0.3 - (n == 9000) / 10} 1 1 0 0\n" for n in range(50000))
    (place / "results/wide.result.txt").write_text("".join(wide))
    assert "5.00700000 h" in place.ebbwork("report", "results", "-o", "a.html").stdout
    page = (place / "a.html").read_text()
    assert "<b>" not in page and "&#60;b&#62;.result.txt" in page and len(page) < 100_000
    assert "longitude 30° and latitude 80°" in page and "is 2.90000000 h" in page
    assert page.count('aria-label="rms against period (h)"') == 3
    assert page.count("<title>best</title>") == 5
    listed = re.findall(r"<tr><td[^>]*>(5\.\d+)<", page)
    assert listed[:3] == ["5.00700000", "5.00600000", "5.00800000"] and len(listed) == 10


def test_typical_cases_are_faithful(place, asteroids):
    names = ["absolute", "atlas", "mesh"]
    place.ebbwork("run", *(asteroids / f"cases/{name}.in" for name in names))
    for name in names:
        results = asteroids / f"cases/{name}.out", place / f"{name}.result.txt"
        assert checkers_verdict(*results) == (0, "faithful"), name
        place.ebbwork("compare", *results)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sparse_500", "atlas_528"])
def test_a_whole_unit_is_faithful_to_its_published_lines(place, asteroids, name):
    published = shutil.copy(asteroids / f"units/{name}.out", place / "published")
    place.ebbwork("run", asteroids / f"units/{name}.in", timeout=None)
    lines = (place / f"{name}.result.txt").read_text().splitlines(keepends=True)
    assert len(lines) == {"sparse_500": 503, "atlas_528": 3030}[name]
    (place / "ours").write_text("".join(lines[:len(published.read_text().splitlines())]))
    print(place.ebbwork("compare", "published", "ours").stdout)
    assert checkers_verdict(published, place / "ours") == (0, "faithful")


def test_the_app_includes_only_the_public_headers_of_the_sdk():
    public = set(re.findall(r"^\| `(ebbwork/\S+\.h)`", (ROOT / "docs/sdk.md").read_text(), re.M))
    sources = "".join(path.read_text() for path in ROOT.glob("src/apps/period_search/**/*.[ch]*"))
    own = "src/apps/period_search/|ebbwork/cl/"  # its headers and its embedded kernels
    included = set(re.findall(rf'#include "(?!{own})(?:src/)?(\S+)"', sources))
    assert included and {f"ebbwork/{header}" for header in included} <= public
