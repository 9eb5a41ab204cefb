#!/usr/bin/env python3
"""Checks which headers each folder of the product includes.

A folder may include only those that come before it in LAYERS. Only src/platform may include the
operating system's headers, so that a port to another system has one folder to replace.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# From the lowest to the highest.
LAYERS = [
    "src/base", "src/platform", "src/ipc", "src/protocol", "src/device", "src/planner", "kernels",
    "src/sdk", "src/gpu", "src/arrays", "src/apps", "rules", "history", "dispatcher", "stub",
    "governor", "src/cli", "bindings",
]

# Any other name with a dot in it is taken for one of the operating system's headers.
LIBRARIES = re.compile(
    r"(CL|CLI|fmt|hwy|nlohmann|spdlog)/.*"
    r"|(boinc_api|common_defs|error_numbers|md5_file|util|version)\.h"
    r"|(clFFT|expat|fftw3|hwloc|sqlite3|utf8|xxhash|zip)\.h"
    r"|(Python|stddef|stdint)\.h"
)

# These are standard, but serve only to reach the operating system.
SYSTEM_WRAPPERS = {"csignal"}

# The build writes these.
GENERATED = re.compile(r"ebbwork/cl/\w+\.h|\w+\.inc")


def layer_of(path: str) -> str | None:
    return next((layer for layer in LAYERS if path.startswith(layer + "/")), None)


def app_may_include(app: str, header: str) -> bool:
    """The built-in apps get what an outside app gets, and the kernels."""
    sdk = (ROOT / "cmake/Headers.cmake").read_text().split()
    return header.startswith((app + "/", "kernels/")) or header in (w.rstrip(")") for w in sdk)


def fault_of(source: str, bracket: str, header: str) -> str | None:
    own = layer_of(source)
    if own is None:
        return "its folder is not in LAYERS of scripts/layers.py"
    if bracket == "<":
        is_system = header in SYSTEM_WRAPPERS or ("." in header and not LIBRARIES.fullmatch(header))
        if is_system and own != "src/platform":
            return "only src/platform may include the operating system's headers"
        return None
    if GENERATED.fullmatch(header):
        return None
    other = layer_of(header)
    if other is None or not (ROOT / header).is_file():
        return "an include must name its file's path from the root of the repository"
    if LAYERS.index(other) > LAYERS.index(own):
        return f"{own} lies below {other}"
    if own == "src/apps" and not app_may_include("/".join(source.split("/")[:3]), header):
        return "an app may include only its own headers, the SDK's and the kernels'"
    if other == "src/apps" and own != other:
        return "nothing may depend on a particular app"
    return None


def faults() -> Iterator[str]:
    for top in sorted({layer.split("/")[0] for layer in LAYERS}):
        for file in sorted([*(ROOT / top).rglob("*.h"), *(ROOT / top).rglob("*.cpp")]):
            source = file.relative_to(ROOT).as_posix()
            for number, line in enumerate(file.read_text().splitlines(), 1):
                include = re.match(r'#include ([<"])(.+?)[>"]', line)
                if include and (fault := fault_of(source, *include.groups())):
                    yield f"{source}:{number}: {include[2]}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
