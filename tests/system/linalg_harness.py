"""Batches in NumPy's files, and NumPy's verdict on what the linalg app makes of them."""

import numpy as np

OPS = ["solve", "inverse", "triangular", "eigvalsh", "eigh", "eigvals", "eig"]
EPSILON = np.finfo(float).eps


def draw(*shape, dtype=complex, seed=1):
    parts = np.random.default_rng([seed, *shape]).normal(size=(2, *shape))
    return parts[0] + 1j * parts[1] if dtype is complex else parts[0]


def command(op, *files, **settings):
    settings = {"op": op} | ({"triangle": "lower"} if op == "triangular" else {}) | settings
    return ["run", "--app", "linalg", *files, *(f"--set={k}={v}" for k, v in settings.items())]


def outputs_of(place, name, folder="."):
    paths = (place / folder).glob(f"{name}.*.npy")
    return {path.name.split(".")[-2]: np.load(path) for path in paths}


def norm(a):
    return np.abs(a).sum(axis=-2).max(axis=-1)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def lapack_ratios(op, a, b, outputs):
    """For each matrix, as kernels/linalg/residuals.h has them. Under 20 is a pass."""
    x, n = outputs["result"], a.shape[-1]
    if op == "triangular":
        a = np.tril(a)
    if op in ("eigvalsh", "eigh"):
        a = np.tril(a, -1) + adjoint(np.tril(a, -1)) + np.eye(n) * a.real
    if op in ("solve", "triangular"):
        return norm(b - a @ x) / norm(a) / norm(x) / (EPSILON / 2)
    if op == "inverse":
        return norm(np.eye(n) - x @ a) / norm(a) / norm(x) / (n * EPSILON / 2)
    if op == "eigvalsh":
        return np.abs(x - np.linalg.eigvalsh(a)).max(axis=-1) / norm(a) / (n * EPSILON)
    if op == "eigvals":
        # How far the matrix is from one that has that eigenvalue.
        shifted = a[:, None] - x[..., None, None] * np.eye(n)
        distances = np.linalg.svd(shifted, compute_uv=False)[..., -1]
        return distances.max(axis=-1) / norm(a) / (n * EPSILON)
    v = outputs["vectors"]
    ratios = norm(a @ v - v * x[:, None]) / norm(a)
    lengths = np.abs(np.linalg.norm(v, axis=-2) - 1).max(axis=-1)
    angles = norm(np.eye(n) - adjoint(v) @ v) if op == "eigh" else 0
    return np.maximum(np.maximum(ratios, lengths), angles) / (n * EPSILON)


def expect_every_op_right(place, *flags, folder="."):
    """Of 13 matrices, real and complex, number 4 has a NaN and number 9 is all zeros."""
    batches = {"real": draw(13, 7, 7, dtype=float), "complex": draw(13, 19, 19)}
    for name, a in batches.items():
        a[4, 3, 3], a[9] = np.nan, 0
        np.save(place / f"{name}.npy", a)
        np.save(place / f"{name}_b.npy", draw(*a.shape[:2], 2, dtype=float))
    for op in OPS:
        sided = op in ("solve", "triangular")
        files = [f"{name}{end}.npy" for name in batches for end in ("", "_b")[:1 + sided]]
        place.ebbwork(*command(op, *files), "-o", f"{folder}/{op}", *flags, timeout=900)
        for name, a in batches.items():
            outputs = outputs_of(place, name, f"{folder}/{op}")
            flags_expected = {4: 2} | ({} if "eig" in op else {9: 1})
            assert {i: s for i, s in enumerate(outputs.pop("status")) if s} == flags_expected, op
            assert set(outputs) == {"result"} | ({"vectors"} if op in ("eig", "eigh") else set())
            assert all(np.isnan(x[list(flags_expected)]).all() for x in outputs.values())
            good = [i for i in range(13) if i not in (4, 9)]
            b = np.load(place / f"{name}_b.npy")[good]
            ratios = lapack_ratios(op, a[good], b, {key: x[good] for key, x in outputs.items()})
            assert (ratios < 20).all(), (op, name, ratios)


def hide_libzip(place):
    """The loader gives up at the first file of the name that it finds."""
    (place / "lib").mkdir()
    for version in (4, 5):
        (place / f"lib/libzip.so.{version}").touch()
    place.environment["LD_LIBRARY_PATH"] = str(place / "lib")
