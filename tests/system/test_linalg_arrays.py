"""The linalg app takes arrays as NumPy does: their types, their shapes and their archives."""

import io
import itertools
import json
import struct

import numpy as np
import pytest
from linalg_harness import command, draw, hide_libzip, outputs_of


def sound(*shape, dtype=float):
    """Matrices that are far from singular, in any type."""
    if dtype is bool:
        return np.broadcast_to(np.tri(shape[-1], dtype=bool), shape)
    kind = np.dtype(dtype).kind
    noise = draw(*shape, dtype=complex if kind == "c" else float)
    return (3 * (abs(noise) if kind == "u" else noise) + 40 * np.eye(shape[-1])).astype(dtype)


def run_all(place, op, cases, **settings):
    """One task for each case, which is a list of its inputs. Returns the outputs of each."""
    files = []
    for number, arrays in enumerate(cases):
        for name, array in zip((f"{op}{number}.npy", f"{op}{number}_b.npy"), arrays):
            np.save(place / name, array)
            files.append(name)
    place.ebbwork(*command(op, *files, **settings))
    return [outputs_of(place, f"{op}{number}") for number in range(len(cases))]


def expect_like(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    rounding = 100 * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=rounding)


def test_every_type_gives_the_type_and_the_values_that_numpy_gives(place):
    types = [bool, "i1", ">i2", "i4", ">i8", "u1", "u2", ">u4", "u8", "f4", ">f4", "c8", ">c8"]
    cases = [[sound(2, 3, 3, dtype=one)] for one in types]
    for (a,), outputs in zip(cases, run_all(place, "inverse", cases)):
        expect_like(outputs["result"], np.linalg.inv(a))

    pairs = [("f4", "f4"), ("f4", "f8"), ("f4", "i1"), ("f4", "c8"), ("c8", "f8"), ("i2", "c8")]
    cases = [[sound(2, 3, 3, dtype=one) for one in pair] for pair in pairs]
    for (a, b), outputs in zip(cases, run_all(place, "solve", cases)):
        expect_like(outputs["result"], np.linalg.solve(a, b))


@pytest.mark.slow
@pytest.mark.parametrize("op", ["eigh", "eig"])
def test_eigenproblems_keep_single_precision_and_any_leading_axes(place, op):
    cases = [[sound(2, 3, 4, 4, dtype=one)] for one in ("f4", "c8", "i2")]
    for (a,), outputs in zip(cases, run_all(place, op, cases)):
        values, vectors = getattr(np.linalg, op)(a)
        order = np.argsort(values.real.astype(float) + 2**-20 * values.imag)
        expect_like(outputs["result"], np.take_along_axis(values, order, -1))
        vectors = np.take_along_axis(vectors, order[..., None, :], -1)
        assert outputs["vectors"].dtype == vectors.dtype
        expect_like(abs(outputs["vectors"]), abs(vectors))


@pytest.mark.slow
def test_a_result_that_overflows_single_precision_is_flagged_alone(place):
    a = np.float32([np.eye(2), 1e-40 * np.eye(2), np.eye(2)])
    (outputs,) = run_all(place, "inverse", [[a]])
    assert outputs["status"].tolist() == [0, 2, 0]
    np.testing.assert_array_equal(outputs["result"], [a[0], np.full((2, 2), np.nan), a[2]])


def test_leading_axes_broadcast_in_either_order_of_elements(place):
    # The matrices, the sides, and whether those are vectors.
    shapes = [
        ((4, 3, 3), (3,), True),
        ((4, 3, 3), (1, 3), True),
        ((3, 3, 3), (3, 3), True),
        ((2, 1, 3, 3), (1, 5, 3), True),
        ((4, 3, 3), (3, 3), False),
        ((3, 3), (2, 4, 3, 2), False),
        ((2, 1, 4, 3, 3), (5, 1, 3, 1), False),
        ((0, 1, 3, 3), (2, 3, 2), False),
        # These are read in several slices, with gaps.
        ((9, 1, 700, 2, 2), (3, 700, 2, 1), False),
    ]
    forms = list(itertools.product(shapes, "CF"))
    cases = [
        [np.asarray(sound(*a), order=order), np.asarray(draw(*b, dtype=float), order=order)]
        for (a, b, _), order in forms
    ]
    for ((*_, vectors), _), (a, b), outputs in zip(forms, cases, run_all(place, "solve", cases)):
        expected = np.linalg.inv(a) @ (b[..., None] if vectors else b)
        expect_like(outputs["result"], expected[..., 0] if vectors else expected)
        assert outputs["status"].shape == expected.shape[:-2]


def test_sides_that_the_versions_of_numpy_read_differently_get_a_remark(place):
    np.savez(place / "z.npz", sound(3, 3, 3), draw(3, 3, dtype=float))
    assert "were taken for vectors" in place.ebbwork(*command("solve", "z.npz")).stderr


@pytest.mark.slow
def test_one_triangle_serves_a_stack_of_sides(place):
    a, b = np.tril(sound(5, 5)), draw(2, 3, 5, 2, dtype=float)
    for packed, stored in (("no", np.asfortranarray(a)), ("rows", a[np.tril_indices(5)][None])):
        (outputs,) = run_all(place, "triangular", [[stored, b]], packed=packed)
        expect_like(outputs["result"], np.linalg.inv(a) @ b)


@pytest.mark.slow
def test_sides_may_have_as_many_columns_as_the_manual_says(place):
    a, b = sound(2, 2), draw(2, 16385, dtype=float)
    expect_like(run_all(place, "solve", [[a, b]])[0]["result"], np.linalg.solve(a, b))
    np.save(place / "wide.npy", np.zeros((0, 2, 2048**2 // 2 + 1)))
    run = place.ebbwork(*command("solve", "solve0.npy", "wide.npy"), status=2)
    assert "expected right-hand sides of 1 to 2097152 columns" in run.stderr


def test_archives_are_read_like_their_arrays(place):
    a, b = np.asfortranarray(sound(5, 3, 3, dtype="f4")), draw(5, 3, 2)
    (place / "in").mkdir()
    np.savez(place / "in/unnamed.npz", a, b)
    np.savez_compressed(place / "in/named.npz", B=b, A=a)
    # The app follows from the extension.
    place.ebbwork("run", "in", "--set", "op=solve")
    np.savez_compressed(place / "alone.npz", a)
    np.savez(place / "many.npz", x=a, Load=b, y=a)
    place.ebbwork(*command("solve", "alone.npz", "many.npz", sides="Load"))
    for name in ("unnamed", "named", "alone"):
        expect_like(outputs_of(place, name)["result"], np.linalg.solve(a, b))
    place.ebbwork("run", "alone.npz", "--set", "op=inverse")
    expect_like(outputs_of(place, "alone")["result"], np.linalg.inv(a))
    # These may be meant for two tasks.
    run = place.ebbwork(*command("solve", "in/named.npz", "in/unnamed.npz"), status=2)
    assert "choose one with --set matrices=NAME" in run.stderr


def test_a_bad_or_ambiguous_archive_is_named_with_its_fault(place):
    def archive(save=np.savez, **arrays):
        file = io.BytesIO()
        save(file, **arrays)
        return file.getvalue()

    def claiming(size):
        # In the list of members, this is the length when unpacked.
        at = packed.index(b"PK\1\2") + 24
        return packed[:at] + struct.pack("<I", size) + packed[at:][4:]

    a = sound(9, 3, 3)
    plain, packed = archive(a=a, b=a), archive(np.savez_compressed, a=a, b=a)
    spoilt = plain.replace(a[4].tobytes(), bytes(72), 1)
    faults = {
        'it has the arrays "x", "y"; choose one with --set matrices=NAME': archive(x=a, y=a),
        'its only array is "a", so the right-hand sides need a file': archive(a=a),
        "the archive holds no .npy array": archive(),
        'array "b": its shape is (4,), expected right-hand sides': archive(a=a, b=np.ones(4)),
        'array "a": its type is "|O"': archive(a=a.astype(object), b=a),
        "the archive is cut short or damaged": plain[:-30],
        'array "a": cannot read the archive: CRC error': spoilt,
        'array "a": it unpacks to over 1024 MiB': claiming(2**30 + 1),
        'array "a": its length is not the one that the archive gives': claiming(100),
        "it is empty": b"",
    }
    for number, content in enumerate(faults.values()):
        (place / f"{number}.npz").write_bytes(content)
    tasks = json.loads(place.ebbwork("run", ".", "--set", "op=solve", "--json", status=2).stdout)
    assert len(tasks["tasks"]) == len(faults)
    for number, (task, message) in enumerate(zip(tasks["tasks"], faults)):
        assert task["error"].startswith(f"./{number}.npz: {message}")
    run = place.ebbwork(*command("inverse", "0.npz", matrices="X"), status=2)
    assert 'it has no array "X", only "x", "y"' in run.stderr


def test_without_libzip_only_archives_are_refused(place):
    np.save(place / "a.npy", sound(3, 3))
    np.savez(place / "b.npz", sound(3, 3))
    hide_libzip(place)
    run = place.ebbwork(*command("inverse", "a.npy", "b.npz"), status=2)
    assert "b.npz: reading a .npz file needs libzip: " in run.stderr
    assert [path.name for path in place.folder.glob("*.result.npy")] == ["a.result.npy"]
