"""The pages of `ebbwork report` and `ebbwork bench --report`."""

import json
import re
from html.parser import HTMLParser

import numpy
import pytest
from harness import with_fields

MARKUP = "<script>alert(1)</script><img src=x onerror='a'> &amp; \"b\""


class Page(HTMLParser):
    """Its elements in order, each with its attributes and the text that follows its tag."""

    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.feed(path.read_text(errors="replace"))
        for tag, attributes, _ in self.elements:
            assert tag not in ("script", "img", "link") and not {"src", "href"} & set(attributes)
            assert not re.search("nan|inf", attributes.get("d", ""))

    def handle_starttag(self, tag, attributes):
        self.elements.append([tag, dict(attributes), ""])

    def handle_data(self, data):
        if self.elements:
            self.elements[-1][2] += data

    def texts(self, wanted):
        return [text.strip() for tag, _, text in self.elements if tag == wanted]

    def lines(self, style):
        paths = (one["d"] for _, one, _ in self.elements if one.get("class") == style)
        return [numpy.array(re.findall(r"([\d.]+),([\d.]+)", path), float) for path in paths]


@pytest.fixture
def result(place, checked_kernels):
    place.ebbwork("run", place.generate("a.wu"))
    return place / "a.result.sah"


def report(place, *results):
    place.ebbwork("report", *results, "-o", "pages/a.html")
    return Page(place / "pages/a.html")


def test_every_signal_is_listed_and_every_plot_is_drawn(place, result):
    page, text = report(place, result), result.read_text()
    for kind in ("spike", "autocorr", "gaussian", "pulse", "triplet"):
        assert page.texts("td").count(kind) == text.count(f"<{kind}>") > 0
    assert page.texts("h3") == ["Signals", "Gaussians", "Pulses", "Triplets"]
    for frequency in re.findall(r"<freq>(.*)<", text):
        assert f"{float(frequency) / 1e6:.8f}" in page.texts("td")

    profile = re.search(r"<pulse>.*?x-csv\">(.*?)<", text, re.S)[1].split(",")
    drawn = next(line for line in page.lines("series3 line") if len(line) == len(profile))
    assert numpy.corrcoef(drawn[:, 1], numpy.array(profile, float))[0, 1] < -0.9999


def test_a_gaussians_fit_is_the_one_that_the_stock_application_found(place, shared):
    result = shared / "cases/arecibo_gaussians.result.sah"
    page = report(place, result)
    records = re.findall(r"<gaussian>.*?</gaussian>", result.read_text(), re.S)
    curves = [line for line in page.lines("series2 line") if len(line) > 1]
    fits = page.lines("guide")
    assert min(len(curves), len(fits)) >= len(records) > 0
    for record, data, fit in zip(records, curves, fits):
        field = {tag: float(value) for tag, value in re.findall(r"<(\w+)>(.*)</", record)}
        plot = numpy.array(re.search(r'x-csv">(.*?)<', record, re.S)[1].split(","), float)
        power = plot / 255 * field["max_power"] / field["mean_power"]
        to_power = numpy.poly1d(numpy.polyfit(data[:, 1], power, 1))
        drawn = to_power(numpy.interp(data[:, 0], *fit.T))

        # The specification's curve, around the point where the drawn one is highest.
        distance = (numpy.arange(len(plot)) - drawn.argmax()) / field["sigma"]
        curve = 1 + field["peak_power"] / field["mean_power"] * numpy.exp(-0.693 * distance**2)
        assert drawn == pytest.approx(curve, abs=0.02)
        rows = 2**20 / field["fft_len"] / len(plot)
        chi = rows * numpy.mean((power - curve) ** 2 / (1 + 2 * numpy.sqrt(curve - 1)))
        assert chi == pytest.approx(field["chisqr"], rel=0.01)


def test_markup_in_a_units_or_a_files_name_stays_text(place, checked_kernels):
    unit = place.generate("<b>a.wu")
    unit.write_text(re.sub("<name>[^<]*", f"<name>{MARKUP}", unit.read_text(), count=1))
    place.ebbwork("run", unit)
    page = report(place, "<b>a.result.sah")
    assert page.texts("h2") == [MARKUP] and MARKUP in page.texts("td")
    assert "From <b>a.result.sah." in page.texts("p")


def test_a_folder_gives_a_chapter_for_each_result(place, shared):
    done = place.ebbwork("report", shared / "cases", "-o", "a.html", "--json")
    count = len(list(shared.glob("cases/*.result.sah")))
    assert len(Page(place / "a.html").texts("h2")) == count
    assert len(json.loads(done.stdout)["results"]) == count


@pytest.mark.parametrize("value", ["0", "-1", "1e-300", "1e300"])
def test_absurd_numbers_are_shown_or_left_out(place, result, value):
    tags = ("freq", "chirp_rate", "period", "sigma", "max_power", "nsamples", "time")
    result.write_text(with_fields(result.read_text(), **dict.fromkeys(tags, value)))
    assert "pulse" in report(place, result).texts("td")


def test_a_result_without_a_header_or_plots_still_has_a_page(place, result):
    text = re.sub(r"<workunit_header>.*</workunit_header>", "", result.read_text(), flags=re.S)
    result.write_text(text.replace('x-csv">', 'x-csv">999,'))
    page = report(place, result)
    assert page.texts("h2") == ["a.result.sah"]
    assert any("no plot of it" in text for text in page.texts("b"))


def test_bad_input_is_named_and_only_a_page_is_replaced(place, result):
    before = result.read_bytes()
    for command in (["report", result, "-o"], ["bench", "--report"]):
        assert "not a page" in place.ebbwork(*command, result, status=2).stderr
        assert "not a .csv file" in place.ebbwork(*command, "s.CSV", status=2).stderr
    assert result.read_bytes() == before
    report(place, result)
    page = (place / "pages/a.html").read_bytes()
    for bad in ("a.wu", "absent", "pages"):
        assert bad in place.ebbwork("report", result, bad, "-o", "pages/a.html", status=2).stderr
    assert (place / "pages/a.html").read_bytes() == page


def test_bench_draws_a_bar_for_each_variant_that_it_timed(place):
    command = ["bench", "--quick", "--kernel", "dechirp", "--unit", place.generate("a.wu")]
    plans = json.loads(place.ebbwork(*command, "--report", "b.html", "--json").stdout)["plans"]
    page = Page(place / "b.html")
    assert page.texts("summary") == [plan["problem"] for plan in plans]
    times = [sorted(plan["seconds"].values()) for plan in plans]
    widths = [f"width:{100 * some[0] / time:.1f}%" for some in times for time in some]
    assert [one["style"] for tag, one, _ in page.elements if tag == "i"] == widths != []
