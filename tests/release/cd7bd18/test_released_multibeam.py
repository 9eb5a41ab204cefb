"""MultiBeam through generate, run, compare and report."""

import json
import re

import pytest
from released_harness import EBBWORK, NUMBER, RESULT, STORED, Each, Either, expect, expect_among

KINDS = ["spike", "autocorr", "gaussian", "pulse", "triplet"]
SIGNAL = {"kind": Either(*KINDS), "power": NUMBER, "frequency_hz": NUMBER,
          "chirp_hz_per_s": NUMBER, "fft_length": NUMBER}
# What the release plants for the seed 1 in a tiny unit: frequency, chirp rate and FFT length.
PLANTED = {
    "spike": (1420000933.409, -25.580, 16384),
    "autocorr": (1420000000.000, -7.994, 16384),
    "gaussian": (1420004482.269, -62.883, 2048),
    "pulse": (1419996337.891, 0.0, 64),
    "triplet": (1419998626.709, 71.410, 128),
}


def signals_of(result):
    """Each as its kind and its numeric tags."""
    pattern = rf"<((?:best_)?(?:{'|'.join(KINDS)}))>(.*?)</\1>"
    return [{"kind": kind} | {tag: float(value)
                              for tag, value in re.findall(r"<(\w+)>([-+.e\d]+)</\1>", body)}
            for kind, body in re.findall(pattern, result.read_text(), re.S)]


@pytest.fixture(scope="module")
def analysis(module_home):
    """What generate and run print for one unit."""
    module_home.use_normal_priority()
    generated = module_home.json("generate", "-o", "a.wu", "--seed", 1, "--size", "tiny")
    return generated, module_home.json("run", "a.wu", "--threads", 2)


def test_generate_lists_a_signal_of_each_kind(analysis):
    expect(analysis[0], {"file": "a.wu", "planted": Each(SIGNAL)})
    assert sorted(signal["kind"] for signal in analysis[0]["planted"]) == sorted(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_the_planted_signal_is_the_releases_and_is_found(analysis, kind):
    frequency, chirp, length = PLANTED[kind]
    signal = {"kind": kind, "frequency_hz": pytest.approx(frequency, abs=0.01),
              "chirp_hz_per_s": pytest.approx(chirp, abs=0.01), "fft_length": length}
    expect_among(analysis[0]["planted"], signal)
    expect_among(analysis[1]["tasks"][0]["found"], signal)


def test_run_reports_its_task(module_home, analysis):
    task = {"input": "a.wu", "result": "a.result.sah", "outputs": ["a.result.sah"],
            "status": "done", "elapsed_s": NUMBER, "cpu_s": NUMBER, "cpu_slices": int,
            "gpus": [], "found": Each(SIGNAL)}
    expect(analysis[1], {"tasks": [task]})
    assert analysis[1]["tasks"][0]["cpu_slices"] > 0 and analysis[1]["tasks"][0]["cpu_s"] > 0
    assert module_home.json("compare", RESULT, "a.result.sah")["verdict"] == "strongly similar"


@pytest.mark.parametrize("name", ["dispatcher.log", "wisdom.json", "receipts"])
def test_a_run_leaves_its_files_in_the_state_directory(module_home, analysis, name):
    assert (module_home.state / name).read_bytes()


def test_a_result_keeps_every_tag_of_every_signal(module_home, analysis):
    def tags(result):
        return {(signal["kind"], tag) for signal in signals_of(result) for tag in signal}

    assert len(tags(RESULT)) > 100 and tags(RESULT) <= tags(module_home / "a.result.sah")


def test_the_seed_and_the_size_decide_the_file(home):
    def generate(*options):
        home.ebbwork("generate", "--output", "a.wu", *options)
        return (home / "a.wu").read_bytes()

    tiny = generate("--size", "tiny", "--seed", 2)
    assert tiny == generate("--size", "tiny", "--seed", 2) != generate("--size", "tiny")
    assert b"<nsamples>131072<" in tiny
    small = generate()
    assert b"<nsamples>1048576<" in small and small == generate("--size", "small")


def test_compare_counts_matches(home):
    found = home.json("compare", RESULT, RESULT, "--app", "multibeam")
    counts = {"kind": str, "expected": NUMBER, "actual": NUMBER, "matched": NUMBER}
    expect(found, {"verdict": "strongly similar", "kinds": Each(counts), "missing": [],
                   "unexpected": [], "worst_power_error": 0})
    expect_among(found["kinds"], {"kind": "triplet", "expected": 4, "actual": 4, "matched": 4})
    assert home.ebbwork("compare", RESULT, RESULT).stdout.endswith("strongly similar\n")


def test_compare_takes_json_and_fails_unless_all_match(home):
    signals = signals_of(RESULT)
    home.write("most.json", json.dumps(signals[1:]))
    home.write("few.json", json.dumps(signals[:3]))
    lost = {"kind": signals[0]["kind"], "freq": pytest.approx(signals[0]["freq"], abs=0.01)}
    expect(home.json("compare", RESULT, "most.json", status=1),
           {"verdict": "weakly similar", "missing": [lost], "unexpected": []})
    expect(home.json("compare", "most.json", RESULT, status=1),
           {"verdict": "weakly similar", "missing": [], "unexpected": [lost]})
    assert home.ebbwork("compare", RESULT, "few.json", status=1).stdout.endswith("different\n")


@pytest.mark.parametrize("kind, tag, tolerance", [
    ("spike", "time", 1 / 86400), ("spike", "ra", 0.00066), ("spike", "decl", 0.01),
    ("spike", "freq", 0.01), ("spike", "chirp_rate", 0.01), ("spike", "peak_power", "1%"),
    ("gaussian", "mean_power", "1%"), ("autocorr", "delay", "1%"), ("gaussian", "sigma", "1%"),
    ("gaussian", "chisqr", "1%"), ("pulse", "snr", "1%"), ("pulse", "thresh", "1%"),
    ("pulse", "period", 0.01), ("triplet", "period", "1%"),
])
def test_the_tolerances_of_compare(home, kind, tag, tolerance):
    signal = next(one for one in signals_of(RESULT) if one["kind"] == kind)
    step = signal[tag] / 100 if tolerance == "1%" else tolerance
    home.write("a.json", json.dumps([signal]))
    for factor, verdict, status in [(0.8, "strongly similar", 0), (1.2, "different", 1)]:
        home.write("b.json", json.dumps([signal | {tag: signal[tag] + factor * step}]))
        assert home.json("compare", "a.json", "b.json", status=status)["verdict"] == verdict


def test_compare_names_a_file_that_it_cannot_read(home):
    home.write("broken.sah", "no result")
    assert "broken.sah" in home.ebbwork("compare", RESULT, "broken.sah", status=2).stderr


def test_the_validator_script_that_a_server_copied_still_works(home):
    def accepts(*results):
        return home.finish(home.spawn(script, *results), None).returncode == 0

    script = home.copy(STORED / "multibeam_validate", "bin/multibeam_validate")
    script.chmod(0o755)
    (home / "bin/ebbwork").symlink_to(EBBWORK)
    other = home.write("other.sah", RESULT.read_text().replace("<freq>14", "<freq>15"))
    assert accepts(RESULT) and accepts(RESULT, RESULT) and accepts(other)
    assert not accepts(home.write("broken.sah", "no result")) and not accepts(RESULT, other)


@pytest.mark.parametrize("source, flag", [("results", "-o"), ("results/a.result.sah", "--output")])
def test_report_writes_a_page_that_stands_alone(home, source, flag):
    home.copy(RESULT, "results/a.result.sah")
    counts = {"unit": "ebbwork.generated.1", "spikes": 2, "autocorrs": 4, "gaussians": 3,
              "pulses": 3, "triplets": 4}
    expect(home.json("report", home / source, flag, "page.html"),
           {"file": "page.html", "results": [counts]})
    page = (home / "page.html").read_text()
    assert "ebbwork.generated.1" in page and "<table" in page
    assert "<script" not in page and str(home.folder) not in page


def test_report_never_replaces_a_file_that_is_not_a_page(home):
    notes = home.write("notes.html", "my notes")
    home.ebbwork("report", RESULT, "-o", notes, status=2)
    assert notes.read_text() == "my notes"
