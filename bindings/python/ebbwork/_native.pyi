from typing import Any, Literal

from numpy.typing import NDArray

def run_batch(
    operation: Literal["solve", "triangular", "inverse", "hermitian", "general"],
    type: int,
    n: int,
    columns: int,
    triangle: int,
    a: NDArray[Any],
    b: NDArray[Any] | None,
    results: NDArray[Any],
    vectors: NDArray[Any] | None,
    statuses: NDArray[Any],
    device: object,
    threads: int,
    double_precision: bool,
    is_main_thread: bool,
    /,
) -> int:
    """Calls that function of ebbwork.h. The arrays must be contiguous, and their sizes must fit.

    Returns 0 if every status is 0, and otherwise the sum of 2 to the power of each other status
    that occurs.
    """

def open_device(number: int, /) -> object: ...
def list_devices() -> list[tuple[int, str, int]]: ...
def version() -> str: ...
