"""Replacements for functions of `numpy.linalg` and `scipy.linalg`.

Each takes the arguments of the function that it replaces, and these as well:

device
    "cpu" or None, "gpu", "auto" for a GPU if there is one, or one of `ebbwork.devices()`.
threads
    The most threads to use on the CPU. The default is OMP_NUM_THREADS, or else all cores.
precision
    How float32 and complex64 are computed: in "double" precision, as NumPy does, or in "single",
    which is faster. The types of the results do not depend on it.
return_status
    Whether to return an array with each matrix's `Status` as a further result. A matrix that
    fails then gives NaNs, and raises no `LinAlgError`.
"""

from typing import Any, Literal, NamedTuple, TypeAlias, overload

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from . import _batches
from ._batches import Array, Options, Precision, Status, has, options_of
from ._devices import DeviceChoice

__all__ = [
    "EigResult", "EighResult", "LinAlgError", "Status",
    "eig", "eigh", "eigvals", "eigvalsh", "inv", "solve", "solve_triangular",
]

_Transposition: TypeAlias = Literal[0, 1, 2, "N", "T", "C"]
_Triangle: TypeAlias = Literal["L", "U", "l", "u"]

_IS_NUMPY_1 = np.__version__.startswith("1.")

# The type of the result for each type of input, by NumPy's letters.
_NUMPY_TYPES = {letter: letter for letter in "fdFD"} | dict.fromkeys("?bBhHiIlLqQ", "d")
_SCIPY_TYPES = _NUMPY_TYPES | dict.fromkeys("?bBhHe", "f") | {"g": "d", "G": "D"}


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


@overload
def inv(
    a: ArrayLike, *, return_status: Literal[False] = ...,
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> Array: ...
@overload
def inv(
    a: ArrayLike, *, return_status: Literal[True],
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> tuple[Array, Array]: ...


def inv(
    a: ArrayLike, *, return_status: bool = False,
    device: DeviceChoice = None, threads: int | None = None, precision: Precision = "double",
) -> Any:
    """The inverse of each matrix in the last two axes, as `numpy.linalg.inv` gives it."""
    matrices = _square_matrices(a)
    options = options_of(device, threads, precision)
    inverses, statuses, faults = _batches.inverse(matrices, _type_of(matrices), options)
    return _solution(_like(a, inverses), statuses, faults, return_status)


@overload
def solve(
    a: ArrayLike, b: ArrayLike, *, return_status: Literal[False] = ...,
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> Array: ...
@overload
def solve(
    a: ArrayLike, b: ArrayLike, *, return_status: Literal[True],
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> tuple[Array, Array]: ...


def solve(
    a: ArrayLike, b: ArrayLike, *, return_status: bool = False,
    device: DeviceChoice = None, threads: int | None = None, precision: Precision = "double",
) -> Any:
    """The x for which a x = b. It takes `b` for vectors just when `numpy.linalg.solve` does."""
    matrices, sides = _square_matrices(a), np.asarray(b)
    is_vector = sides.ndim == (matrices.ndim - 1 if _IS_NUMPY_1 else 1)
    letter = _common_type(_type_of(matrices), _type_of(sides))
    options = options_of(device, threads, precision)
    x, statuses, faults = _batches.solve(
        matrices, _as_columns(sides, is_vector), letter, None, options
    )
    return _solution(_like(b, x[..., 0] if is_vector else x), statuses, faults, return_status)


@overload
def solve_triangular(
    a: ArrayLike, b: ArrayLike, trans: _Transposition = ..., lower: bool = ...,
    unit_diagonal: bool = ..., overwrite_b: bool = ..., check_finite: bool = ..., *,
    return_status: Literal[False] = ...,
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> Array: ...
@overload
def solve_triangular(
    a: ArrayLike, b: ArrayLike, trans: _Transposition = ..., lower: bool = ...,
    unit_diagonal: bool = ..., overwrite_b: bool = ..., check_finite: bool = ..., *,
    return_status: Literal[True],
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> tuple[Array, Array]: ...


def solve_triangular(
    a: ArrayLike, b: ArrayLike, trans: _Transposition = 0, lower: bool = False,
    unit_diagonal: bool = False, overwrite_b: bool = False, check_finite: bool = True, *,
    return_status: bool = False,
    device: DeviceChoice = None, threads: int | None = None, precision: Precision = "double",
) -> Any:
    """As `scipy.linalg.solve_triangular`, for a stack of matrices too. `b` is never overwritten.

    `b` is a vector if it has one axis. Otherwise it has a matrix in its last two.
    """
    matrices, sides = np.asarray(a), np.asarray(b)
    if check_finite and not return_status:
        matrices, sides = np.asarray_chkfinite(matrices), np.asarray_chkfinite(sides)
    if matrices.ndim < 2 or matrices.shape[-1] != matrices.shape[-2]:
        raise ValueError("expected square matrix")
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    letter = _common_type(_type_of(matrices, _SCIPY_TYPES), _type_of(sides, _SCIPY_TYPES))
    if trans not in (0, "N"):
        matrices = (matrices.conj() if trans in (2, "C") else matrices).swapaxes(-1, -2)
        lower = not lower
    triangle = (0 if lower else _batches.UPPER) | (_batches.UNIT_DIAGONAL if unit_diagonal else 0)
    if not matrices.flags.c_contiguous:
        matrices, triangle = matrices.swapaxes(-1, -2), triangle | _batches.BY_COLUMNS
    is_vector = sides.ndim == 1
    options = options_of(device, threads, precision)
    x, statuses, faults = _batches.solve(
        matrices, _as_columns(sides, is_vector), letter, triangle, options
    )
    return _solution(x[..., 0] if is_vector else x, statuses, faults, return_status)


@overload
def eigvals(
    a: ArrayLike, *, return_status: Literal[False] = ...,
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> Array: ...
@overload
def eigvals(
    a: ArrayLike, *, return_status: Literal[True],
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> tuple[Array, Array]: ...


def eigvals(
    a: ArrayLike, *, return_status: bool = False,
    device: DeviceChoice = None, threads: int | None = None, precision: Precision = "double",
) -> Any:
    """As `numpy.linalg.eigvals`. Each matrix's values are in ascending order of real part."""
    options = options_of(device, threads, precision)
    (values,), statuses = _general(a, False, options, return_status)
    return (values, statuses) if return_status else values


@overload
def eig(
    a: ArrayLike, *, return_status: Literal[False] = ...,
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> EigResult: ...
@overload
def eig(
    a: ArrayLike, *, return_status: Literal[True],
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> tuple[Array, Array, Array]: ...


def eig(
    a: ArrayLike, *, return_status: bool = False,
    device: DeviceChoice = None, threads: int | None = None, precision: Precision = "double",
) -> Any:
    """As `numpy.linalg.eig`. Each matrix's values are in ascending order of real part."""
    options = options_of(device, threads, precision)
    (values, vectors), statuses = _general(a, True, options, return_status)
    result = EigResult(values, _like(a, vectors))
    return (*result, statuses) if return_status else result


@overload
def eigvalsh(
    a: ArrayLike, UPLO: _Triangle = ..., *, return_status: Literal[False] = ...,
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> Array: ...
@overload
def eigvalsh(
    a: ArrayLike, UPLO: _Triangle = ..., *, return_status: Literal[True],
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> tuple[Array, Array]: ...


def eigvalsh(
    a: ArrayLike, UPLO: _Triangle = "L", *, return_status: bool = False,
    device: DeviceChoice = None, threads: int | None = None, precision: Precision = "double",
) -> Any:
    """As `numpy.linalg.eigvalsh`: the eigenvalues of Hermitian matrices, in ascending order."""
    options = options_of(device, threads, precision)
    (values,), statuses = _hermitian(a, UPLO, False, options, return_status)
    return (values, statuses) if return_status else values


@overload
def eigh(
    a: ArrayLike, UPLO: _Triangle = ..., *, return_status: Literal[False] = ...,
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> EighResult: ...
@overload
def eigh(
    a: ArrayLike, UPLO: _Triangle = ..., *, return_status: Literal[True],
    device: DeviceChoice = ..., threads: int | None = ..., precision: Precision = ...,
) -> tuple[Array, Array, Array]: ...


def eigh(
    a: ArrayLike, UPLO: _Triangle = "L", *, return_status: bool = False,
    device: DeviceChoice = None, threads: int | None = None, precision: Precision = "double",
) -> Any:
    """As `numpy.linalg.eigh`: the eigenvalues and eigenvectors of Hermitian matrices."""
    options = options_of(device, threads, precision)
    (values, vectors), statuses = _hermitian(a, UPLO, True, options, return_status)
    result = EighResult(values, _like(a, vectors))
    return (*result, statuses) if return_status else result


def _square_matrices(a: ArrayLike) -> Array:
    matrices = np.asarray(a)
    shape = matrices.shape
    if len(shape) < 2 or shape[-1] != shape[-2]:
        raise LinAlgError(f"the last two axes must be square, but the shape is {shape}")
    return matrices


def _as_columns(sides: Array, is_vector: bool) -> Array:
    if not is_vector and sides.ndim < 2:
        raise ValueError(f"b has too few axes: its shape is {sides.shape}")
    return sides[..., None] if is_vector else sides


def _type_of(array: Array, types: dict[str, str] = _NUMPY_TYPES) -> str:
    try:
        return types[array.dtype.char]
    except KeyError:
        raise TypeError(f"array type {array.dtype.name} is unsupported in linalg") from None


def _common_type(one: str, other: str) -> str:
    return one if one == other else np.promote_types(one, other).char


def _like(given: ArrayLike, result: Array) -> Array:
    """Gives the result the class of the argument, if that is a subclass such as `numpy.matrix`."""
    if type(given) is np.ndarray or not isinstance(given, np.ndarray):
        return result
    return result.view(type(given))


def _solution(x: Array, statuses: Array, faults: int, return_status: bool) -> Any:
    if return_status:
        return x, statuses
    if faults and has(faults, Status.SINGULAR):
        raise LinAlgError("Singular matrix")
    return x


def _general(
    a: ArrayLike, with_vectors: bool, options: Options, return_status: bool
) -> tuple[list[Array], Array]:
    matrices = _square_matrices(a)
    letter = _type_of(matrices)
    results, statuses, faults = _batches.eigen("general", matrices, letter, with_vectors, options)
    if faults and not return_status:
        is_finite = np.isfinite(matrices).all()
        raise LinAlgError(
            "Eigenvalues did not converge" if is_finite else "Array must not contain infs or NaNs"
        )
    if letter.islower() and not (results[0][statuses == 0] if faults else results[0]).imag.any():
        results = [result.real.copy() for result in results]
    return results, statuses


def _hermitian(
    a: ArrayLike, triangle: str, with_vectors: bool, options: Options, return_status: bool
) -> tuple[list[Array], Array]:
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    matrices = _square_matrices(a)
    letter = _type_of(matrices)
    if triangle in "Uu":
        matrices = np.conjugate(matrices.swapaxes(-1, -2), dtype=letter, order="C")
    results, statuses, faults = _batches.eigen("hermitian", matrices, letter, with_vectors, options)
    if faults and has(faults, Status.NOT_FINITE):
        # The library also looks at the upper triangle, which NumPy allows to hold anything.
        results, statuses, faults = _batches.eigen(
            "hermitian", np.tril(matrices), letter, with_vectors, options
        )
    if faults and has(faults, Status.NOT_CONVERGED) and not return_status:
        raise LinAlgError("Eigenvalues did not converge")
    return results, statuses
