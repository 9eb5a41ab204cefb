"""Linear algebra for thousands of small matrices, on CPUs and GPUs. See `ebbwork.linalg`."""

from . import _native, linalg
from ._devices import Device, devices

__all__ = ["Device", "devices", "linalg"]
__version__ = _native.version()
