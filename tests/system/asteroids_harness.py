"""Units of Asteroids@home's period search, real and made up."""

import subprocess
import sys

from harness import shared_multibeam

URL = "https://asteroidsathome.net/boinc/"
# For the loopback project.
FILE_NAMES = ["--input-name", "period_search_in", "--output-name", "period_search_out"]


def shared_asteroids():
    return shared_multibeam().parent / "asteroids"


def checkers_verdict(expected, actual):
    """The exit status and the last line of the shared data's own checker."""
    checker = [sys.executable, shared_asteroids() / "compare.py", expected, actual]
    done = subprocess.run(checker, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout.splitlines()[-1]


def all_cases():
    cases = sorted((shared_asteroids() / "cases").glob("*.in"))
    assert len(cases) == 13
    return cases


def expect_faithful(case, result):
    assert checkers_verdict(case.with_suffix(".out"), result) == (0, "faithful"), case.name


def generate(place, name, size="tiny", seed=1):
    place.ebbwork("generate", "--app", "period_search", "-o", name, "--size", size, "--seed", seed)
    return place / name


def points_of(lines):
    """The lines of a real unit that are points, each as its words."""
    words = (line.split() for line in lines[15:])
    return [point for point in words if len(point) == 8 and "." in point[0]]


def shortened(unit, periods, weight=None):
    """A unit's text with only its first trial periods. A weight of 10 or more skips the tuning."""
    lines = unit.read_text().splitlines()
    days = [float(point[0]) for point in points_of(lines)]
    first, factor, _, fitted = lines[0].split()[:4]
    step = 0.5 / (max(days) - min(days)) / 24 * float(factor)
    last = 1 / (1 / float(first) - (periods - 0.5) * step)
    lines[0] = f"{first} {factor} {last!r} {fitted}"
    lines[3] = lines[3] if weight is None else str(weight)
    return "\n".join(lines) + "\n"
