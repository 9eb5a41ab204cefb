"""Packs the archive from a finished build. scripts/bundle runs this."""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from libraries import Libraries, oldest_glibc, output_of, stow

STUB = "ebbwork-stub"
PROGRAMS = [STUB, "boinc-ebbwork", "boinc-ebbwork-gpu"]
# A project does not send these to its volunteers.
TOOLS = ["ebbwork", "boinc-ebbwork-governor"]
PLATFORMS = {"x86_64": "x86_64-pc-linux-gnu", "aarch64": "aarch64-unknown-linux-gnu"}
# Their code is in the executables.
BUILT_IN = [
    "libcli11-dev", "libstdc++6", "libutfcpp-dev", "libxxhash-dev", "nlohmann-json3-dev",
    "opencl-c-headers",
]


def stow_tuning(ebbwork: Path, state_dir: Path, folder: Path, scratch: Path) -> None:
    wisdom = scratch / "wisdom.json"
    output_of(ebbwork, "bench", "--state-dir", state_dir, "--export", wisdom)
    if all(plan["effort"] == "estimate" for plan in json.loads(wisdom.read_text())["plans"]):
        sys.exit(f"{state_dir}: it has no measured plans; run `ebbwork bench` first")
    for file in [wisdom, *state_dir.glob("kernels-*/" + 16 * "[0-9a-f]" + ".bin")]:
        stow(file, file.name, folder)


def lay_out_app_version(programs: Path, folder: Path) -> None:
    """A server never lets a named file change, so the executables are named like bundled files."""
    folder.mkdir()
    entries = []
    for file in sorted(programs.iterdir()):
        name, role = file.name, ""
        if name in PROGRAMS:
            name = stow(file, name, folder).name
            (folder / name).unlink()
            logical_name = f"<logical_name>{file.name}</logical_name>"
            role = "    <main_program/>\n" if file.name == STUB else f"    {logical_name}\n"
        elif name in TOOLS:
            continue
        os.link(file, folder / name)
        entries.append(f"  <file>\n    <physical_name>{name}</physical_name>\n{role}  </file>\n")
    text = f"<version>\n{''.join(entries)}  <is_wrapper/>\n</version>\n"
    (folder / "version.xml").write_text(text)


def package_of(library: Path) -> str:
    return output_of("dpkg-query", "--search", f"*/{library.resolve().name}").partition(":")[0]


def gather_licences(libraries: list[Path], folder: Path) -> None:
    folder.mkdir()
    packages = sorted({*BUILT_IN, *map(package_of, libraries)})
    for package in packages:
        text = Path(f"/usr/share/doc/{package}/copyright").read_text()
        (folder / f"{package}.txt").write_text(text)
        for name in set(re.findall(r"common-licenses/([\w.-]*\w)", text)):
            shutil.copyfile(f"/usr/share/common-licenses/{name}", folder / name)
    line = "${Package}.txt: source package ${source:Package} ${source:Version}\n"
    (folder / "README").write_text(
        "ebbwork is under the MIT licence, in ../share/doc/ebbwork/LICENSE. This archive also\n"
        "holds code from these packages of Debian, which publishes their source. Only the names\n"
        "and symbol versions by which the libraries are linked have been changed. Each file\n"
        "ebbwork_*.so* in ../bin/ may be replaced by another build of its library.\n\n"
        + output_of("dpkg-query", "--show", f"--showformat={line}", *packages)
    )


def as_roots(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    member.mode = 0o755 if member.isdir() or member.mode & 0o100 else 0o644
    return member


def pack(build: Path, destination: Path, tuning: Path | None, scratch: Path) -> Path:
    version = output_of(build / "bin/ebbwork", "--version").split()[-1]
    root = scratch / f"ebbwork-{version}-{PLATFORMS[platform.machine()]}"
    programs = root / "bin"
    programs.mkdir(parents=True)
    if tuning:
        stow_tuning(build / "bin/ebbwork", tuning, programs, scratch)
    executables = [build / "portable" / name for name in (*TOOLS, *PROGRAMS)]
    libraries = Libraries(executables, programs, scratch)
    for executable in executables:
        libraries.bind(Path(shutil.copy(executable, programs)))
    lay_out_app_version(programs, root / "app_version")
    gather_licences(list(libraries.originals.values()), root / "licences")
    output_of("cmake", "--install", build, "--component", "manual", "--prefix", root)

    glibc = oldest_glibc([*executables, *libraries.stowed.values()])
    (root / "README").write_text(
        f"ebbwork {version}, for Linux on {platform.machine()} with glibc {glibc} or later.\n\n"
        "Run bin/ebbwork --help. The files in bin/ must stay together. The manual is in\n"
        "share/doc/ebbwork/docs/; begin with installing.md. The licences are in licences/.\n"
    )
    destination.mkdir(parents=True, exist_ok=True)
    archive = destination / f"{root.name}.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(root, root.name, recursive=False, filter=as_roots)
        # bin/ comes first, so that it holds the files and not the links to them.
        for part in sorted(root.iterdir(), key=lambda part: (part != programs, part)):
            tar.add(part, part.relative_to(scratch), filter=as_roots)
    return archive


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bundle")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("folder", type=Path, nargs="?", help="where it goes; build/dist by default")
    parser.add_argument(
        "--tuning", type=Path, metavar="STATE_DIR", help="carry its wisdom and compiled kernels"
    )
    arguments = parser.parse_args()
    destination = arguments.folder or arguments.build / "dist"
    try:
        with tempfile.TemporaryDirectory() as scratch:
            print(pack(arguments.build, destination, arguments.tuning, Path(scratch)))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"scripts/bundle: {error}")


if __name__ == "__main__":
    main()
