"""Lays arrays out for the C library, and runs its operations on them."""

import enum
import math
import operator
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._devices import DeviceChoice, handle_of

Array: TypeAlias = NDArray[Any]
Precision: TypeAlias = Literal["double", "single"]

# The last three arguments of _native.run_batch().
Options: TypeAlias = tuple[object, int, bool]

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
    return handle_of(device), threads or 0, precision == "double"


def has(faults: int, status: Status) -> bool:
    """Each operation below also returns its faults, which tell the statuses that occur."""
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
    a = _laid_out(a, letter)
    x, statuses, faults = _solve_broadcast(a, b, letter, triangle, options)
    if faults and has(faults, Status.NOT_FINITE) and not np.isfinite(b).all():
        # One such column has made the library give up on all those of its matrix.
        is_bad = ~np.isfinite(b).all(axis=-2, keepdims=True)
        x, statuses, faults = _solve_broadcast(a, np.where(is_bad, 0, b), letter, triangle, options)
        np.copyto(x, np.nan, where=is_bad)
        np.copyto(statuses, np.uint8(Status.NOT_FINITE), where=is_bad.any(axis=(-2, -1)))
    return x, statuses, faults


def _solve_broadcast(
    a: Array, b: Array, letter: str, triangle: int | None, options: Options
) -> tuple[Array, Array, int]:
    if a.shape[:-2] == b.shape[:-2]:
        return _solve_pairs(a, b, letter, triangle, options)

    # A matrix that broadcasting repeats is factorised once, with all its sides as columns.
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    own = (1,) * (len(batch) + 2 - a.ndim) + a.shape[:-2]
    repeated = [axis for axis, size in enumerate(batch) if size != own[axis]]
    last = range(-len(repeated), 0)
    sides = np.moveaxis(np.broadcast_to(b, batch + b.shape[-2:]), repeated, last)
    columns = math.prod(sides.shape[sides.ndim - len(repeated) - 1:])
    x, statuses, faults = _solve_pairs(
        a, sides.reshape(own + (a.shape[-1], columns)), letter, triangle, options
    )
    x = np.ascontiguousarray(np.moveaxis(x.reshape(sides.shape), last, repeated))
    return x, np.broadcast_to(statuses, batch).copy(), faults


def _solve_pairs(
    a: Array, b: Array, letter: str, triangle: int | None, options: Options
) -> tuple[Array, Array, int]:
    shape = b.shape
    x = np.empty(shape, letter)
    statuses = np.empty(shape[:-2], np.uint8)
    faults = _native.run_batch(
        "solve" if triangle is None else "triangular",
        _TYPE_CODES[letter], shape[-2], shape[-1], triangle or 0,
        a, _laid_out(b, letter), x, None, statuses, *options,
    )
    return x, statuses, faults
