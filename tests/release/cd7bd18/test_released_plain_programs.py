"""The programs of programs/plain/, against answers worked out here."""

import math

import numpy
import pytest
from numpy.testing import assert_allclose
from released_harness import PROGRAMS

NAN = math.nan
SHIFTED = numpy.array([numpy.ones((3, 3)) + (69 + i) * numpy.eye(3) for i in range(2)])
TWISTED = numpy.array([[4, 1 - 1j, 1 - 2j], [1 + 1j, 5, 1 - 1j], [1 + 2j, 1 + 1j, 6]])


def parts(values):
    return numpy.ascontiguousarray(values, complex).view(float).ravel()


def with_largest_positive(vectors):
    largest = numpy.take_along_axis(vectors, abs(vectors).argmax(0)[None], 0)
    return vectors * abs(largest) / largest


def every_word(a, b):
    return (math.ceil(a) + math.floor(a) - a + b + (a * b + a) + math.sqrt(b) + 2 * (a + b)
            + math.cos(a) + math.exp(a) + math.log(b) + a**b + math.sin(a))


ON_CPU = {
    f"{element} {operation}": answer
    for element in ("int32", "uint32", "int64", "uint64", "float", "double")
    for operation, answer in [("reduce", [10]), ("product", [13, 5, 20, 8]),
                              ("sort", [1, 2, 3, 4]), ("scan", [1, 3, 6, 10])]
} | {
    "odd sort": [-1, 0, 0, 2, NAN],
    "odd falling": [2, 0, 0, -1, NAN],
    "reduce by": [38, 50, 11],
    "scan by": [25, 25, 25, 38, 38],
    "stable sort": [13, 11, 25, 21, 38],
    "words": [every_word(1.5, 4)],
    "empty": [0, 0, 1, 7],
    "wrapped": [-2**31, 2],
    "written": [5, 0, 6],
    "misfit": [1, 1, 2, 3, 9, 9],
    "shape": [2, 4, 5],
    "shifted": SHIFTED,
    "solve": [1 / 72] * 3 + [1 / 73] * 3,
    "inverse": numpy.linalg.inv(SHIFTED[1]),
    "solve many": [numpy.eye(3)] * 2,
    "batch misfit": [1, 1],
    "statuses": [0, 1, 2],
    "flagged": [0.25, NAN, NAN],
    "status names": [0, 1, 2, 3],
    "lower": [1 / 2, -3 / 8],
    "upper": [1 / 8, 1 / 4],
    "unit": [1, -4],
    "by columns": [1 / 2, -1 / 8],
    "packed": [1 / 2, -1 / 10],
    "twisted": parts(TWISTED),
    "eigvalsh": numpy.linalg.eigvalsh(TWISTED),
    "eigh": parts(with_largest_positive(numpy.linalg.eigh(TWISTED)[1])),
    "eigvals": parts([1 - 2j, 1 + 2j]),
    "eig": parts([[2, 2], [1j, -1j]]) / math.sqrt(5),
    "stream": parts([1 / number for number in range(4, 12)]),
    "stream error": [1],
}


def answers_of(place, program, *arguments):
    lines = place.finish(place.spawn(PROGRAMS / program, *arguments)).stdout.splitlines()
    named = (line.split(":") for line in lines)
    return {name: [float(word) for word in numbers.split()] for name, numbers in named}


@pytest.fixture(scope="module")
def on_cpu(module_home):
    return answers_of(module_home, "on_cpu")


@pytest.mark.parametrize("name", ON_CPU)
def test_arrays_batches_and_streams_on_the_cpu(on_cpu, name):
    assert len(on_cpu[name]) == numpy.size(ON_CPU[name])
    assert_allclose(on_cpu[name], numpy.ravel(ON_CPU[name]), rtol=1e-12, atol=1e-12)


def test_minus_zero_sorts_before_zero(on_cpu):
    assert numpy.signbit(on_cpu["odd sort"][1:3]).tolist() == [True, False]


def test_the_manuals_programs(home):
    assert answers_of(home, "on_gpu") == {
        "arrays": [4, 4], "from 0": [pytest.approx(1 / 109)], "from 10": [pytest.approx(1 / 119)],
        "no such device": [1]}


def test_arrays_stay_on_a_device_until_they_are_read(home, pocl):
    assert answers_of(home, "on_gpu", pocl) == {
        "named": [1], "scan": [3, 3, 4, 4, 5], "scan again": [3, 3, 4, 4, 5],
        "copies": [1, 0, 1, 0], "generated": [71, 1, 1, 71]}


def test_the_test_kit_the_encoding_and_the_errors(home):
    home.write("five", "bytes")
    answers = answers_of(home, "own_tests")
    (kept, broken), (_, forgotten) = answers.pop("gaps"), answers.pop("forgetful")
    assert kept >= 5 and broken == 0 and forgotten >= 1
    encoded = b"\xfe\xff" b"\2\0\0\0\0\0\0\0ab" b"\1\0\0\0\0\0\0\0\0\0\xc0\x3f" b"\1\1" b"\1\x09"
    assert answers == {
        "encoded": list(encoded), "round trip": [1], "several": [513], "cut short": [1],
        "flaw": [3, 1, 1], "defaults": [1, 0, 0, 0], "found": [1, 1, 2], "taken": [5, 5]}
