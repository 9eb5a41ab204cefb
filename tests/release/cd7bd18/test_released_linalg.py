"""The linalg app, against NumPy."""

import numpy
import pytest
from numpy.testing import assert_allclose
from released_harness import NUMBER, Each, expect, expect_among

GRID = numpy.arange(48.0).reshape(3, 4, 4)
REAL = numpy.sin(GRID * GRID) + 3 * numpy.eye(4)
COMPLEX = REAL + 1j * numpy.cos(GRID * GRID)
SIDES = numpy.cos(GRID[:, :, :2])


@pytest.fixture(scope="module")
def compute(module_home):
    """Runs one task in a new folder, and returns its outputs by the middle of their names."""
    module_home.use_normal_priority()

    def run(options, *inputs):
        folder = module_home / f"task{len(module_home.started)}"
        folder.mkdir()
        paths = [folder / name for name in ("A.npy", "B.npy")[:len(inputs)]]
        for path, array in zip(paths, inputs):
            numpy.save(path, array)
        settings = [word for option in options.split() for word in ("--set", option)]
        found = module_home.json("run", "--app", "linalg", *settings, *paths, "-o", folder / "out")
        outputs = {path.name.split(".")[1]: numpy.load(path) for path in folder.glob("out/A.*.npy")}
        return outputs | {"found": found["tasks"][0]["found"]}

    return run


@pytest.mark.parametrize("matrices", [
    REAL, COMPLEX, numpy.asfortranarray(REAL), REAL.astype(">f8"), REAL[0],
], ids=["real", "complex", "fortran", "big-endian", "one"])
def test_inverse(compute, matrices):
    outputs = compute("op=inverse", matrices)
    assert outputs["result"].shape == matrices.shape
    assert_allclose(outputs["result"], numpy.linalg.inv(matrices), atol=1e-12)
    assert outputs["status"].dtype == numpy.uint8 and not outputs["status"].any()
    assert outputs["status"].shape == matrices.shape[:-2]


@pytest.mark.parametrize("matrices, sides", [(REAL, SIDES), (COMPLEX, SIDES[:, :, 0])])
def test_solve(compute, matrices, sides):
    expected = numpy.linalg.solve(matrices, sides.reshape(3, 4, -1)).reshape(sides.shape)
    assert_allclose(compute("op=solve", matrices, sides)["result"], expected, atol=1e-12)


@pytest.mark.parametrize("options, stored, meant", [
    ("triangle=lower", REAL, numpy.tril(REAL)),
    ("triangle=upper diagonal=stored packed=no", REAL, numpy.triu(REAL)),
    ("triangle=lower diagonal=unit", REAL, numpy.tril(REAL, -1) + numpy.eye(4)),
    ("triangle=lower packed=rows", REAL[:, *numpy.tril_indices(4)], numpy.tril(REAL)),
    ("triangle=lower packed=columns", REAL[:, *numpy.triu_indices(4)[::-1]], numpy.tril(REAL)),
])
def test_triangular(compute, options, stored, meant):
    result = compute(f"op=triangular {options}", stored, SIDES)["result"]
    assert_allclose(result, numpy.linalg.solve(meant, SIDES), atol=1e-12)


@pytest.mark.parametrize("op", ["eigvalsh", "eigh", "eigvals", "eig"])
def test_eigenproblems(compute, op):
    values, vectors = (numpy.linalg.eigh if op.endswith("h") else numpy.linalg.eig)(COMPLEX)
    order = numpy.argsort(values.real)
    outputs = compute(f"op={op}", COMPLEX)
    assert outputs["result"].dtype == values.dtype
    assert_allclose(outputs["result"], numpy.take_along_axis(values, order, 1), atol=1e-10)
    if "vals" not in op:
        vectors = numpy.take_along_axis(vectors, order[:, None], 2)
        largest = numpy.take_along_axis(vectors, abs(vectors).argmax(1)[:, None], 1)
        assert_allclose(outputs["vectors"], vectors * abs(largest) / largest, atol=1e-9)


def test_flagged_matrices_get_a_status_and_nans_and_fail_no_task(compute):
    matrices = REAL.copy()
    matrices[0, 1] = matrices[0, 2]
    matrices[2, 0, 0] = numpy.inf
    outputs = compute("op=inverse", matrices)
    assert outputs["status"].tolist() == [1, 0, 2]
    assert numpy.isnan(outputs["result"][[0, 2]]).all()
    assert_allclose(outputs["result"][1], numpy.linalg.inv(REAL[1]), atol=1e-12)
    expect(outputs["found"], Each({"status": str, "matrices": NUMBER}))
    expect_among(outputs["found"], {"status": "ok", "matrices": 1})
    expect_among(outputs["found"], {"status": "singular", "matrices": 1})


def test_a_file_of_the_wrong_shape_is_bad_input(home):
    home.use_normal_priority()
    numpy.save(home / "A.npy", SIDES)
    assert "A.npy" in home.ebbwork("run", "A.npy", "--set", "op=inverse", status=2).stderr


def test_compare_allows_a_millionth(home):
    for name, factor in [("a", 1), ("near", 1 + 5e-7), ("far", 1 + 2e-6)]:
        numpy.save(home / f"{name}.npy", REAL * factor)
    expect(home.json("compare", "a.npy", "near.npy"), {"verdict": "the same", "reason": None})
    expect(home.json("compare", "a.npy", "far.npy", "--app", "linalg", status=1),
           {"verdict": "different", "reason": str})
    assert home.ebbwork("compare", "a.npy", "near.npy").stdout == "the same\n"
