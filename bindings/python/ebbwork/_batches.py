"""Lays arrays out for the C library, and runs its operations on them."""

import enum
import math
import operator
import threading
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._devices import DeviceChoice, handle_of

Array: TypeAlias = NDArray[Any]
Precision: TypeAlias = Literal["double", "single"]

# The last four arguments of _native.run_batch().
Options: TypeAlias = tuple[object, int, bool, bool]

# Types are known by NumPy's letters for them. These are their codes and flags in ebbwork.h.
_TYPE_CODES = {"f": 2, "d": 3, "F": 4, "D": 5}
UPPER, UNIT_DIAGONAL, BY_COLUMNS = 1, 2, 4


class Status(enum.IntEnum):
    """The outcome for one matrix. Unless it is OK, that matrix's results are NaN."""

    OK = 0
    SINGULAR = 1
    NOT_FINITE = 2
    NOT_CONVERGED = 3


def options_of(device: DeviceChoice, threads: int | None, precision: Precision) -> Options:
    if precision != "double" and precision != "single":
        raise ValueError(f"precision must be 'double' or 'single', not {precision!r}")
    if threads is not None and operator.index(threads) < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    is_main_thread = threading.get_ident() == threading.main_thread().ident
    return handle_of(device), threads or 0, precision == "double", is_main_thread


def has(faults: int, status: Status) -> bool:
    """Each operation below also returns its faults, which tell the statuses that occur.

    Callers first test `faults` itself, since this call would slow one small matrix by a tenth.
    """
    return faults >> status & 1 == 1


def _laid_out(array: Array, letter: str) -> Array:
    array = np.ascontiguousarray(array, letter)
    return array if array.flags.aligned else array.copy()


def inverse(a: Array, letter: str, options: Options) -> tuple[Array, Array, int]:
    results = np.empty(a.shape, letter)
    statuses = np.empty(a.shape[:-2], np.uint8)
    faults = _native.run_batch(
        "inverse", _TYPE_CODES[letter], a.shape[-1], 0, 0,
        _laid_out(a, letter), None, results, None, statuses, *options,
    )
    return results, statuses, faults


def eigen(
    operation: Literal["hermitian", "general"],
    a: Array,
    letter: str,
    with_vectors: bool,
    options: Options,
) -> tuple[list[Array], Array, int]:
    """Gives the values, followed by the vectors if they are wanted."""
    is_general = operation == "general"
    values = np.empty(a.shape[:-1], letter.upper() if is_general else letter.lower())
    vectors = np.empty(a.shape, letter.upper() if is_general else letter) if with_vectors else None
    statuses = np.empty(a.shape[:-2], np.uint8)
    faults = _native.run_batch(
        operation, _TYPE_CODES[letter], a.shape[-1], 0, 0,
        _laid_out(a, letter), None, values, vectors, statuses, *options,
    )
    return [values] if vectors is None else [values, vectors], statuses, faults


def solve(
    a: Array, b: Array, letter: str, triangle: int | None, options: Options
) -> tuple[Array, Array, int]:
    """`b` has a matrix of right-hand sides in its last two axes, and the others are broadcast."""
    if b.shape[-2] != a.shape[-1]:
        raise ValueError(f"the matrices have {a.shape[-1]} rows, but b has {b.shape[-2]}")
    x, statuses, faults = _solve_broadcast(a, b, letter, triangle, options)
    if not (faults and has(faults, Status.NOT_FINITE)):
        return x, statuses, faults

    # One bad column makes the library give up on all those of its matrix, which NumPy does not.
    is_bad = ~np.isfinite(b).all(axis=-2, keepdims=True)
    b = np.where(is_bad, 0, b)
    x, statuses, faults = _solve_broadcast(a, b, letter, triangle, options)
    # The same goes for a solution that overflows, and the systems that share its matrix.
    again = (statuses == Status.NOT_FINITE) & np.isfinite(a).all(axis=(-2, -1))
    x[again], statuses[again], _ = _solve_pairs(
        np.broadcast_to(a, statuses.shape + a.shape[-2:])[again],
        np.broadcast_to(b, x.shape)[again],
        letter, triangle, options,
    )
    np.copyto(x, np.nan, where=is_bad)
    np.copyto(statuses, np.uint8(Status.NOT_FINITE), where=is_bad.any(axis=(-2, -1)))
    return x, statuses, faults


def _solve_broadcast(
    a: Array, b: Array, letter: str, triangle: int | None, options: Options
) -> tuple[Array, Array, int]:
    if a.shape[:-2] == b.shape[:-2]:
        return _solve_pairs(a, b, letter, triangle, options)

    # A matrix that broadcasting repeats gets all its sides as columns, to save factorisations.
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    own = (1,) * (len(batch) + 2 - a.ndim) + a.shape[:-2]
    repeated = [axis for axis, size in enumerate(batch) if size != own[axis]]
    last = range(-len(repeated), 0)
    sides = np.moveaxis(np.broadcast_to(b, batch + b.shape[-2:]), repeated, last)
    columns = math.prod(sides.shape[sides.ndim - len(repeated) - 1:])
    x, statuses, faults = _solve_in_parts(
        a.reshape(own + a.shape[-2:]), sides.reshape(own + (a.shape[-1], columns)),
        letter, triangle, options,
    )
    x = np.ascontiguousarray(np.moveaxis(x.reshape(sides.shape), last, repeated))
    return x, np.broadcast_to(statuses, batch).copy(), faults


def _solve_in_parts(
    a: Array, b: Array, letter: str, triangle: int | None, options: Options
) -> tuple[Array, Array, int]:
    """Gives each matrix's columns to several copies of it, so that threads can share them."""
    *batch, n, columns = b.shape
    parts = columns // max(1024, 8 * n)
    if parts < 2 or b.size == 0:
        return _solve_pairs(a, b, letter, triangle, options)
    padded = np.pad(b, [(0, 0)] * (b.ndim - 1) + [(0, -columns % parts)])
    x, statuses, faults = _solve_pairs(
        np.repeat(a[..., None, :, :], parts, axis=-3),
        padded.reshape(*batch, n, parts, -1).swapaxes(-3, -2),
        letter, triangle, options,
    )
    return x.swapaxes(-3, -2).reshape(padded.shape)[..., :columns], statuses.max(axis=-1), faults


def _solve_pairs(
    a: Array, b: Array, letter: str, triangle: int | None, options: Options
) -> tuple[Array, Array, int]:
    shape = b.shape
    x = np.empty(shape, letter)
    statuses = np.empty(shape[:-2], np.uint8)
    faults = _native.run_batch(
        "solve" if triangle is None else "triangular",
        _TYPE_CODES[letter], shape[-2], shape[-1], triangle or 0,
        _laid_out(a, letter), _laid_out(b, letter), x, None, statuses, *options,
    )
    return x, statuses, faults
