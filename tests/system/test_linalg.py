"""The linalg app's files, written and read by real NumPy."""

import itertools
import json

import numpy as np
import pytest
from linalg_harness import command, draw, expect_every_op_right, outputs_of

SINGLE = {"precision": "single"}


def test_every_op_satisfies_numpy(place):
    expect_every_op_right(place)


def test_every_order_of_elements_and_bytes_and_every_version_gives_the_same(place):
    # The longer batch is read in several pieces, with gaps.
    batches = {"short": draw(3, 5, 5), "long": draw(1500, 12, 12, dtype=float), "one": draw(6, 6)}
    forms = list(itertools.product(batches, "CF", "<>", (1, 2, 3)))
    files = []
    for number, (name, order, byte_order, version) in enumerate(forms):
        a = batches[name]
        for array, path in ((a, f"{number}.npy"), (a[..., :2] + 1, f"b{number}.npy")):
            files.append(path)
            stored = array.astype(array.dtype.newbyteorder(byte_order), order=order)
            with open(place / path, "wb") as file:
                np.lib.format.write_array(file, stored, (version, 0))
    place.ebbwork(*command("solve", *files))
    for name, a in batches.items():
        numbers = [number for number, form in enumerate(forms) if form[0] == name]
        results = [np.load(place / f"{number}.result.npy") for number in numbers]
        assert results[0].dtype == a.dtype
        assert np.abs(a @ results[0] - (a[..., :2] + 1)).max() < 1e-10
        assert all(np.array_equal(results[0], other) for other in results)


def test_single_precision_is_used_only_if_asked_for(place):
    a = draw(500, 9, 9).astype(np.complex64)
    a[7, 2] = a[7, 1]
    exact = np.linalg.inv(np.delete(a, 7, axis=0).astype(complex))
    errors = []
    for stored, settings in ((a, {}), *((a.astype(t), SINGLE) for t in ("<c8", ">c8", "<c16"))):
        np.save(place / "a.npy", stored)
        place.ebbwork(*command("inverse", "a.npy", **settings))
        outputs = outputs_of(place, "a")
        assert outputs["result"].dtype == np.complex64
        assert np.flatnonzero(outputs["status"]).tolist() == [7]
        error = np.abs(np.delete(outputs["result"], 7, axis=0) - exact).max(axis=(1, 2))
        errors.append((error / np.abs(exact).max(axis=(1, 2))).max())
    assert errors[0] < 1e-7 and all(error < 1e-3 for error in errors[1:])


def test_results_have_the_shapes_that_numpy_gives(place):
    cases = {
        "vector": (draw(4, 3, 3), draw(4, 3)),
        "single": (draw(3, 3, dtype=float), draw(3)),
        "none": (draw(0, 3, 3), draw(0, 3, 2)),
    }
    for name, (a, b) in cases.items():
        np.save(place / f"{name}.npy", a)
        np.save(place / f"{name}_b.npy", b)
    # The app follows from the extension.
    place.ebbwork("run", "--set", "OP=Solve", *(f"{n}{b}.npy" for n in cases for b in ("", "_b")))
    for name, (a, b) in cases.items():
        outputs = outputs_of(place, name)
        assert (outputs["result"].shape, outputs["status"].shape) == (b.shape, a.shape[:-2])
    a, b = cases["single"]
    assert np.allclose(outputs_of(place, "single")["result"], np.linalg.solve(a, b))


@pytest.mark.parametrize("half", ["lower", "upper"])
def test_a_triangle_may_be_packed_or_in_fortran_order(place, half):
    n = 300
    inside = np.tri(n, dtype=bool) if half == "lower" else np.tri(n, dtype=bool).T
    a, b = draw(n, n, dtype=float) / n + 2 * np.eye(n), draw(n, dtype=float)
    np.save(place / "b.npy", b)
    forms = {"no": np.asfortranarray(a), "rows": a[inside], "columns": a.T[inside.T]}
    for (packed, stored), diagonal in zip(forms.items(), ("stored", "unit", "stored")):
        np.save(place / "a.npy", stored)
        settings = {"triangle": half, "packed": packed, "diagonal": diagonal}
        place.ebbwork(*command("triangular", "a.npy", "b.npy", **settings))
        meant = np.where(np.eye(n), 1, a * inside) if diagonal == "unit" else a * inside
        assert np.abs(meant @ np.load(place / "a.result.npy") - b).max() < 1e-13


def test_a_bad_file_is_named_with_its_fault_and_harms_no_other(place):
    np.save(place / "good.npy", draw(2, 3, 3))
    good = (place / "good.npy").read_bytes()
    faults = {
        "its shape is (2, 3, 4), expected square matrices": draw(2, 3, 4),
        "its shape is (5,), expected square": draw(5),
        "its shape is (), expected square": np.float64(1),
        "its shape is (2, 0, 0), expected matrices of 1 to 2048 rows": draw(2, 0, 0),
        "its shape is (0, 2049, 2049), expected matrices of 1 to": draw(0, 2049, 2049),
        'its type is "<f2", expected bool, integers, float32,': np.eye(3, dtype="<f2"),
        'its type is "<U1"': np.full((3, 3), "1"),
        'its type is "|O"': np.eye(3, dtype=object),
        "its elements are records": np.zeros((3, 3), dtype=[("x", float)]),
        "it is cut short: complex128 of shape (2, 3, 3) takes 288 bytes": good[:-1],
        "it is cut short: it has 40 bytes": good[:40],
        "it is too long": good + good,
        "it is empty": b"",
        "this is not a NumPy .npy file": b"1, 2\n3, 4\n",
        "it has over 64 axes": b"\x93NUMPY\1\0\x8d\0{'shape': (" + b"1," * 65,
        "its format is version 4.0": good[:6] + b"\4" + good[7:],
        "its header is damaged at byte 63: expected a length": good.replace(b"(2,", b"(-,"),
        "no file could hold": good.replace(b"3), }" + b" " * 18, b"9" * 19 + b"), }"),
    }
    for number, content in enumerate(faults.values()):
        if isinstance(content, bytes):
            (place / f"{number}.npy").write_bytes(content)
        else:
            np.save(place / f"{number}.npy", content)
    run = place.ebbwork(*command("inverse", "."), "-o", "out", status=2)
    for number, message in enumerate(faults):
        assert f"ebbwork: ./{number}.npy: {message}" in run.stderr
    assert {path.name for path in (place / "out").iterdir()} == {
        "good.result.npy",
        "good.status.npy",
    }


def test_bad_options_and_right_hand_sides_are_refused(place):
    np.save(place / "a.npy", draw(2, 3, 3))
    np.save(place / "b.npy", draw(2, 4))
    refusals = {
        "linalg needs --set op=, with solve, inverse,": ["run", "a.npy"],
        'op is "invert", expected solve,': command("invert", "a.npy"),
        'this op has no option "triangle"': command("inverse", "a.npy", triangle="upper"),
        "each task takes 2 files, its matrices.npy and then its sides": command("solve", "a.npy"),
        "b.npy: its shape is (2, 4), expected right-hand sides": command("solve", "a.npy", "b.npy"),
        ".: this is a folder, but each task takes 2 files": command("solve", "."),
        "c.npy: cannot open": command("solve", "a.npy", "c.npy"),
        "b.npy: its shape is (2, 4), expected packed triangles": command(
            "triangular", "b.npy", "a.npy", packed="rows"
        ),
    }
    for message, arguments in refusals.items():
        assert f"ebbwork: {message}" in place.ebbwork(*arguments, status=2).stderr


def test_flagged_matrices_are_counted(place):
    np.save(place / "a.npy", [np.eye(2), np.ones((2, 2)), np.eye(2) * np.nan])
    run = place.ebbwork(*command("inverse", "a.npy"), "--json")
    # The folder's outputs are not taken for inputs.
    (task,) = json.loads(place.ebbwork("run", ".", "--set", "op=inverse", "--json").stdout)["tasks"]
    assert task["outputs"] == ["a.result.npy", "a.status.npy"]
    found = {row["status"]: row["matrices"] for row in task["found"]}
    assert found == {"ok": 1, "singular": 1, "not finite": 1}
    assert {type(count) for count in found.values()} == {int}
    assert "flagged, with NaN for results: 2 of 3 matrices" in run.stderr


def test_vectors_do_not_outlive_their_values_unless_they_are_an_input(place):
    np.save(place / "a.npy", [[2.0, 1], [1, 2]])
    place.ebbwork(*command("eigh", "a.npy"))
    place.ebbwork(*command("solve", "a.npy", "a.vectors.npy"))
    assert set(outputs_of(place, "a")) == {"result", "status", "vectors"}
    run = place.ebbwork(*command("inverse", "."), "--json")
    assert [task["input"] for task in json.loads(run.stdout)["tasks"]] == ["./a.npy"]
    assert set(outputs_of(place, "a")) == {"result", "status"}


def test_a_folders_other_files_are_not_taken_for_results_or_inputs(place):
    for name in ("a.npy", "a.vectors.npy"):
        np.save(place / name, np.eye(2))
    np.savez(place / "notes.npz", x=1, y=2)
    run = place.ebbwork(*command("inverse", "."), "-o", "out", "--json")
    assert len(json.loads(run.stdout)["tasks"]) == 2 and "notes.npz is passed over" in run.stderr
    place.ebbwork(*command("inverse", "a.npy"))
    assert (place / "a.vectors.npy").exists()


def test_compare_allows_rounding_and_nothing_else(place):
    a = draw(6, 4, 4) * np.logspace(-100, 100, 6)[:, None, None]
    a[2] = 0
    np.save(place / "a.npy", a)
    place.ebbwork(*command("inverse", "a.npy"))
    ours = np.load(place / "a.result.npy")

    def verdict(other, status, expected="a.result.npy"):
        np.save(place / "other.npy", other)
        return place.ebbwork("compare", expected, "other.npy", status=status).stdout

    theirs = ours.copy(order="F")
    theirs[[0, 1, 3, 4, 5]] = np.linalg.inv(a[[0, 1, 3, 4, 5]])
    assert verdict(theirs, 0) == "the same\n"
    theirs[5, 1, 2] += 1e-104j
    assert "entry 5: the imaginary part of row 1, column 2 is" in verdict(theirs, 1)
    assert "entry 2: " in verdict(np.nan_to_num(ours), 1)
    assert "expected complex128 of shape (6, 4, 4)" in verdict(ours[1:], 1)
    assert "entry 2: its status is 0, expected 1" in verdict(np.zeros(6, "u1"), 1, "a.status.npy")
    verdict(np.zeros(6, "i4"), 2)

    # Each matrix is held to its own scale, however many axes lead up to it.
    single = (draw(2, 3, 2, 2, dtype=float) * [[[[1]], [[1e9]], [[1]]]]).astype("f4")
    np.save(place / "single.npy", single)
    assert verdict(np.nextafter(single, 0), 0, "single.npy") == "the same\n"
    assert "expected float32 of shape" in verdict(single.astype("f8"), 1, "single.npy")
    single[1, 2, 0, 1] += 1e-4
    assert "entry (1, 2): row 0, column 1 is" in verdict(single, 1, "single.npy")
    # A server's copies have no extension.
    (place / "single.npy").rename(place / "upload_0")
    verdict(single, 1, "upload_0")
