#!/usr/bin/env python3
"""Runs clang-tidy on the sources of a build, or on those whose paths match a pattern.

Nearly all its time goes on library headers, so the sources are joined into a few large files.
A file that has passed is not checked again until one of its sources, their headers or flags, the
checks or clang-tidy itself change. It is then checked whole, since a finding can depend on two
sources, as when an exception leaves one through the other.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / ".clang-tidy"
CLANG_TIDY = "clang-tidy-19"

# A source goes to the first group that matches its path. Within one, names must not clash.
GROUPS = {
    "release_gpu": r"^tests/release/.*on_gpu",
    "release": r"^tests/release/",
    "highway": r"highway\.cpp",
    "layer": r"opencl_layer|mock_nvml",
    "opencl": r"opencl|clfft|tests/gpu/(conformance|queue)",
    "tests": r"^tests/",
    "bindings": r"^bindings/",
    "commands": r"^src/(cli|apps)/",
    "dispatcher": r"^(dispatcher|stub|src/gpu|src/ipc|src/protocol)/",
    "libraries": r"",
}
SLOWEST_FIRST = [
    "tests", "commands", "libraries", "dispatcher", "opencl", "highway", "bindings", "release",
    "release_gpu", "layer",
]

# Many files define these, so each gets its own.
RENAMED = ["main", "add_variants"]

# The analyser would spend minutes on the paths through tests' macros.
SHALLOW = ["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow,max-nodes=10000"]

# The compiler's command line, by source.
Commands = dict[str, str]


def hash_of(file: str | Path) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def fingerprints(database: Path, commands: Commands) -> dict[str, str]:
    """For each source, a hash of all that its findings depend on."""
    scan = ["clang-scan-deps-19", f"-compilation-database={database}", "-format=experimental-full"]
    units = json.loads(subprocess.check_output(scan))["translation-units"]
    tool = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
    hash_once = functools.cache(hash_of)
    found = {}
    for job in (job for unit in units for job in unit["commands"]):
        source = job["input-file"]
        files = [CONFIG, __file__, *sorted(job["file-deps"])]
        parts = [tool, commands[source], *map(hash_once, files)]
        found[source] = hashlib.sha256("\n".join(parts).encode()).hexdigest()
    return found


def run_joined(file: Path, commands: Commands) -> str:
    """Returns the findings."""
    lines = []
    for number, source in enumerate(commands):
        lines += [f"#define {name} {name}_{number}  // NOLINT" for name in RENAMED]
        lines += [f'#include "{source}"', *(f"#undef {name}" for name in RENAMED)]
    file.write_text("\n".join(lines) + "\n")
    words = shlex.split(" ".join(commands.values()).replace("-isystem ", "-isystem"))
    flags = dict.fromkeys(word for word in words if re.match(r"-(I|D|W|isystem|std=)", word))
    command = [CLANG_TIDY, "--quiet", f"--config-file={CONFIG}", str(file), "--"]
    command += [*flags, "-DHWY_COMPILE_ONLY_STATIC", *SHALLOW]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else done.stdout + done.stderr or f"{file}: no answer\n"


class Linter:
    def __init__(self, build: Path, patterns: list[str]) -> None:
        self.database = build / "compile_commands.json"
        entries = json.loads(self.database.read_text())
        self.commands = {entry["file"]: entry["command"] for entry in entries}
        self.build = build
        self.passed = build / "passed"  # holds an empty file for each joined file that has passed
        self.passed.mkdir(exist_ok=True)
        self.fingerprints = fingerprints(self.database, self.commands)
        self.groups: dict[str, Commands] = {name: {} for name in SLOWEST_FIRST}
        self.clean: list[str] = []
        for source, command in self.commands.items():
            path = os.path.relpath(Path(source).resolve(), ROOT)
            name = next(name for name, pattern in GROUPS.items() if re.search(pattern, path))
            if not patterns or any(re.search(pattern, path) for pattern in patterns):
                self.groups[name][source] = command

    def record_of(self, name: str, hashes: dict[str, str]) -> Path:
        joined = "".join(hashes[source] for source in self.groups[name])
        return self.passed / hashlib.sha256(joined.encode()).hexdigest()

    def due(self) -> list[str]:
        chosen = (name for name, group in self.groups.items() if group)
        return [name for name in chosen if not self.record_of(name, self.fingerprints).exists()]

    def check(self, name: str) -> str:
        # Clang's analyser follows included sources only under this name.
        findings = run_joined(self.build / f"UnifiedSource-{name}.cpp", self.groups[name])
        if not findings:
            self.clean.append(name)
        return findings

    def record(self) -> None:
        """Of a source that has been edited meanwhile, it is not known which text has passed."""
        present = fingerprints(self.database, self.commands) if self.clean else {}
        for name in self.clean:
            if self.record_of(name, present) == self.record_of(name, self.fingerprints):
                self.record_of(name, present).touch()


def main() -> None:
    linter = Linter(Path(sys.argv[1]), sys.argv[2:])
    if not any(linter.groups.values()):
        sys.exit("no source matches")
    due = linter.due()
    print(f"clang-tidy checks {sum(len(linter.groups[name]) for name in due)} sources.", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(linter.check, due))
    linter.record()
    sys.exit(findings or 0)


if __name__ == "__main__":
    main()
