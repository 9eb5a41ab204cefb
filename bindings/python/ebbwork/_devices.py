"""The OpenCL devices, and what the argument `device` may be."""

import functools
from typing import Literal, NamedTuple, TypeAlias

from . import _native


class Device(NamedTuple):
    number: int
    name: str
    is_gpu: bool


DeviceChoice: TypeAlias = Literal["cpu", "gpu", "auto"] | int | Device | None


def devices() -> list[Device]:
    """Lists the usable OpenCL devices, from the largest GPU to any runtimes for the CPU."""
    return [Device(number, name, bool(is_gpu)) for number, name, is_gpu in _native.list_devices()]


@functools.lru_cache(maxsize=None, typed=True)
def handle_of(choice: DeviceChoice) -> object:
    """Opens a device, which then stays open. The CPU's handle is None."""
    if choice is None or choice == "cpu":
        return None
    if choice in ("gpu", "auto"):
        best = next((device for device in devices() if device.is_gpu), None)
        if best is None and choice == "gpu":
            raise ValueError("this machine has no GPU with an OpenCL driver")
        return handle_of(best)
    if isinstance(choice, Device):
        return handle_of(choice.number)
    if isinstance(choice, (str, bool)):
        raise ValueError(f"device must be 'cpu', 'gpu', 'auto' or a number, not {choice!r}")
    return _native.open_device(choice)
