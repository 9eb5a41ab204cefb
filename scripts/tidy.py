#!/usr/bin/env python3
"""Runs clang-tidy on the sources of a build, or on those whose paths match a pattern.

Nearly all its time goes on library headers, so the sources are joined into a few large files.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A source goes to the first group that matches its path. Within one, names must not clash.
GROUPS = {
    "highway": r"highway\.cpp",
    "layer": r"opencl_layer|mock_nvml",
    "opencl": r"opencl|clfft|tests/gpu/(conformance|queue)",
    "tests": r"^tests/",
    "commands": r"^src/(cli|apps)/",
    "dispatcher": r"^(dispatcher|stub|src/gpu|src/protocol)/",
    "libraries": r"",
}
SLOWEST_FIRST = ["tests", "commands", "dispatcher", "libraries", "opencl", "highway", "layer"]

# Many files define these, so each gets its own.
RENAMED = ["main", "add_variants"]

# The analyser would spend minutes on the paths through tests' macros.
SHALLOW = ["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow,max-nodes=10000"]


def tidy(file: Path, commands: dict[str, str]) -> str:
    lines = []
    for number, source in enumerate(commands):
        lines += [f"#define {name} {name}_{number}  // NOLINT" for name in RENAMED]
        lines += [f'#include "{source}"', *(f"#undef {name}" for name in RENAMED)]
    file.write_text("\n".join(lines) + "\n")
    words = shlex.split(" ".join(commands.values()).replace("-isystem ", "-isystem"))
    flags = dict.fromkeys(word for word in words if re.match(r"-(I|D|W|isystem|std=)", word))
    command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT}/.clang-tidy", str(file), "--"]
    command += [*flags, "-DHWY_COMPILE_ONLY_STATIC", *SHALLOW]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else done.stdout + done.stderr


def main() -> None:
    build, patterns = Path(sys.argv[1]), sys.argv[2:]
    groups: dict[str, dict[str, str]] = {name: {} for name in SLOWEST_FIRST}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = os.path.relpath(Path(entry["file"]).resolve(), ROOT)
        if not patterns or any(re.search(pattern, path) for pattern in patterns):
            name = next(name for name, pattern in GROUPS.items() if re.search(pattern, path))
            groups[name][entry["file"]] = entry["command"]
    # Clang's analyser follows included sources only under this name.
    files = {build / f"UnifiedSource-{name}.cpp": group for name, group in groups.items() if group}
    if not files:
        sys.exit("no source matches")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sys.exit("".join(pool.map(tidy, files, files.values())) or 0)


if __name__ == "__main__":
    main()
