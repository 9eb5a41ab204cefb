"""What the benchmarks run, and where."""

import contextlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from harness import Workplace, shared_multibeam  # noqa: E402


def unit(name: str) -> Path:
    return Path(shared_multibeam() / f"units/{name}.wu")


def shortened(name: str, share: float, file: Path) -> Path:
    """Writes a real unit with that share of its chirp rates."""

    def scaled(limit: re.Match[bytes]) -> bytes:
        return b"%g" % (float(limit[0]) * share)

    file.write_bytes(re.sub(rb"(?<=<chirp_limit>)[^<]+", scaled, unit(name).read_bytes()))
    return file


def settle_plans(state: Path) -> None:
    """Passes the plans off as the best there can be, so that no trial runs in the background."""
    wisdom = state / "wisdom.json"
    wisdom.write_text(re.sub(r'"effort":"\w+"', '"effort":"patient"', wisdom.read_text()))


def let_openblas_choose() -> None:
    """These variables can hold OpenBLAS to an older CPU's code, which would be unfair to it."""
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)


def copy_of_state(place: Workplace, name: str) -> Path:
    """A state directory for another dispatcher, with the same wisdom and compiled kernels."""
    shutil.copytree(place.state, place / name, ignore=shutil.ignore_patterns("*.socket"))
    return Path(place / name)


@contextlib.contextmanager
def workplace() -> Iterator[Workplace]:
    with tempfile.TemporaryDirectory() as folder:
        place = Workplace(Path(folder))
        try:
            yield place
        finally:
            place.close()
