"""Work units as they really arrive."""

import os
import re
import shutil
import subprocess

import pytest
from harness import with_fields

pytestmark = pytest.mark.usefixtures("checked_kernels")


def reordered(text):
    settings = re.search(r"(?s)<analysis_cfg>\n(.*?)\s*<chirps>", text)[1]
    return text.replace(settings, "\n".join(reversed(settings.splitlines())))


def signals_in(result):
    """A result starts with a copy of its unit's header."""
    return re.split("(?i)</workunit_header>", result.read_text())[1]


def test_the_form_of_a_unit_does_not_change_its_result(place):
    clean = with_fields(place.generate("clean.wu").read_text(), chirp_resolution=15)
    same_bytes = {
        "clean": clean.encode(),
        "crlf": clean.replace("\n", "\r\n").encode(),
        "bom": clean.encode("utf-8-sig"),
        "utf16": clean.encode("utf-16"),
        "blank_lines": f"\n{clean}\n\n \r\n".encode(),
    }
    same_signals = {
        "reordered": reordered(clean).encode(),
        "unknown": clean.replace("<analysis_cfg>", "<analysis_cfg><new a=1>2</new><b/>").encode(),
    }
    for name, contents in (same_bytes | same_signals).items():
        assert name == "clean" or contents != clean.encode()
        (place / f"{name}.wu").write_bytes(contents)
    place.ebbwork("run", ".")
    expected = place / "clean.result.sah"
    assert "<pulse>" in signals_in(expected)
    for name in same_bytes:
        assert (place / f"{name}.result.sah").read_bytes() == expected.read_bytes()
    for name in same_signals:
        assert signals_in(place / f"{name}.result.sah") == signals_in(expected)


def test_neither_the_locale_nor_the_path_changes_a_result(place):
    unit = place.generate_steady("a.wu", 0.1)
    place.ebbwork("run", unit)
    locales = ["C.UTF-8", "no_SUCH.locale"]
    if os.path.exists("/usr/share/i18n/locales/tr_TR"):
        # It has a decimal comma, and its I is not the capital of i.
        subprocess.check_call(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", place / "tr_TR"])
        locales.append("tr_TR")
    for locale in locales:
        folder = place.folder.joinpath(locale, "Mes données 'à' <b> $HOME", *["d" * 200] * 12)
        folder.mkdir(parents=True)
        name = "é " + "n" * 230
        shutil.copy(unit, folder / f"{name}.wu")
        place.environment |= {"LOCPATH": str(place.folder), "LC_ALL": locale}
        place.ebbwork("run", folder, "-o", folder, "--state-dir", folder / "state")
        assert (folder / f"{name}.result.sah").read_bytes() == (place / "a.result.sah").read_bytes()


@pytest.mark.parametrize("character", [" ", "_", "5"])
def test_constant_samples_end_cleanly(place, character):
    unit = place.generate_steady("a.wu", 0.1)
    head, samples, tail = re.split(r'(?<=setiathome">)|(?=</data>)', unit.read_text())
    unit.write_text(head + re.sub(".", character, samples) + tail)
    place.ebbwork("run", unit)
    assert not re.search(r">-?(nan|inf)", signals_in(place / "a.result.sah"))


def test_samples_that_are_all_zero_end_cleanly(place):
    unit = place.generate_steady("a.wu", 0.1)
    head = with_fields(unit.read_text().partition("<data ")[0], wu_bits_per_sample=16)
    samples = "\0" * (2 << 17)
    unit.write_text(f'{head}<data length={len(samples)} encoding="binary">{samples}</data>')
    place.ebbwork("run", unit)
    signals = signals_in(place / "a.result.sah")
    assert signals.endswith("</result>") and not re.search(r">-?(nan|inf)|<spike>", signals)
