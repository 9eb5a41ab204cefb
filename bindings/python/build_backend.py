"""Builds the Python package for pip, by PEP 517. CMake compiles, and this file only packs.

The package's own backend needs nothing to be downloaded, so pip also works without a network.

Usage from CMake: build_backend.py OUTPUT_FOLDER BINARY...
"""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"project\(ebbwork VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
NAME = f"ebbwork-{VERSION}"
TAG = "cp311-abi3-" + re.sub(r"\W", "_", sysconfig.get_platform())

METADATA = f"""\
Metadata-Version: 2.1
Name: ebbwork
Version: {VERSION}
Summary: NumPy's linear algebra for thousands of small matrices, on CPUs and GPUs
Requires-Python: >=3.11
Requires-Dist: numpy>=1.24
"""

WHEEL = f"""\
Wheel-Version: 1.0
Generator: ebbwork
Root-Is-Purelib: false
Tag: {TAG}
"""


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def pack_wheel(folder: Path, binaries: list[Path]) -> None:
    sources = sorted(path for path in Path(__file__).parent.glob("ebbwork/*") if path.is_file())
    files = {f"ebbwork/{path.name}": path.read_bytes() for path in sources + binaries}
    files[f"{NAME}.dist-info/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{NAME}.dist-info/METADATA"] = METADATA.encode()
    files[f"{NAME}.dist-info/WHEEL"] = WHEEL.encode()
    record = f"{NAME}.dist-info/RECORD"
    files[record] = ("".join(map(record_line, files, files.values())) + f"{record},,\n").encode()
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{NAME}-{TAG}.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    name = f"{NAME}-{TAG}.whl"
    options = ["-DEBBWORK_TESTS=OFF", "-DCMAKE_UNITY_BUILD=ON"]
    options.append(f"-DPython3_EXECUTABLE={sys.executable}")
    jobs = str(len(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as build:
        subprocess.check_call(["cmake", "-S", ROOT, "-B", build, *options])
        subprocess.check_call(["cmake", "--build", build, "--parallel", jobs, "--target", "wheel"])
        shutil.copy(Path(build, "dist", name), wheel_directory)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    archive = Path(sdist_directory, f"{NAME}.tar.gz").resolve()
    options = [f"--prefix={NAME}/", f"--add-virtual-file={NAME}/PKG-INFO:{METADATA}"]
    subprocess.check_call(["git", "-C", ROOT, "archive", *options, "-o", archive, "HEAD"])
    return archive.name


if __name__ == "__main__":
    pack_wheel(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
