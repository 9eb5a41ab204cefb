#!/usr/bin/env python3
"""Compiles every OpenCL variant for real GPUs, and shows what its kernels take of them.

Exits with 1 if a kernel does not compile, or keeps anything in private memory: spilt registers, a
stack, or arrays. Clang stands in for the makers' own compilers, so the figures are estimates.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from against_stock import ROOT, output_of

CLANG = ["clang-19", "-x", "cl", "-O3", "-S", "-o", "-", "-Xclang", "-finclude-default-header"]
NVIDIA_LIBRARY = "/usr/lib/clc/nvptx64--nvidiacl.bc"
# libclc has no offsets for NVIDIA, whose driver passes them in a special register.
NVIDIA_OFFSET = """size_t __attribute__((overloadable)) get_global_offset(uint dimension) {
  uint offset;
  __asm__("mov.u32 %0, %%envreg3;" : "=r"(offset));
  return offset;
}
"""


@dataclass(frozen=True)
class Usage:
    registers: int
    private_bytes: int
    local_bytes: int


@dataclass(frozen=True)
class Target:
    """The limits are those of one SIMD unit. Four of those share the local memory."""

    name: str
    wave: int  # the work-items that run in lockstep
    most_waves: int
    registers: int  # for each lane
    register_step: int
    local_bytes: int
    most_groups: int
    foreign_variant: str

    def occupancy(self, usage: Usage, items: int) -> float:
        steps = -(-usage.registers // self.register_step)
        waves = 4 * min(self.most_waves, self.registers // (steps * self.register_step))
        group_waves = -(-items // self.wave)
        fitting = self.local_bytes // max(usage.local_bytes, 1)
        groups = min(waves // group_waves, fitting, self.most_groups)
        return groups * group_waves / (4 * self.most_waves)


TARGETS = [
    Target("sm_86", 32, 12, 512, 8, 100 << 10, 16, "sub_groups/"),
    Target("gfx1030", 32, 16, 1024, 16, 128 << 10, 32, "ptx/"),
    Target("gfx90a", 64, 8, 512, 8, 64 << 10, 32, "ptx/"),
]


def number_after(pattern: str, text: str) -> int:
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def compile_for_nvidia(target: Target, source: str, options: list[str]) -> dict[str, Usage]:
    """Without ptxas, it only shows that the source compiles."""
    flags = ["-target", "nvptx64-nvidia-nvcl", f"-march={target.name}", "--cuda-feature=+ptx78"]
    flags += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", NVIDIA_LIBRARY]
    ptx = output_of(*CLANG, *flags, *options, "-", input=NVIDIA_OFFSET + source)
    if not shutil.which("ptxas"):
        return {}
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        print(ptx, file=file, flush=True)
        command = f"ptxas -v -arch={target.name} -o /dev/null \"$0\" 2>&1"
        log = output_of("sh", "-c", command, file.name)
    return {
        part.partition("'")[0]: Usage(
            number_after(r"Used (\d+) registers", part),
            number_after(r"(\d+) bytes stack frame", part),
            number_after(r"(\d+) bytes smem", part))
        for part in log.split("Compiling entry function '")[1:]
    }


def compile_for_amd(target: Target, source: str, options: list[str]) -> dict[str, Usage]:
    (libraries,) = Path("/usr/lib").glob("*/amdgcn/bitcode")
    flags = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={target.name}", "-mcode-object-version=4"]
    flags.append(f"--rocm-device-lib-path={libraries}")
    assembly = output_of(*CLANG, *flags, *options, "-", input=source)
    return {
        part.split()[0]: Usage(
            number_after(r"\.amdhsa_next_free_vgpr (\d+)", part),
            number_after(r"\.amdhsa_private_segment_fixed_size (\d+)", part),
            number_after(r"\.amdhsa_group_segment_fixed_size (\d+)", part))
        for part in assembly.split(".amdhsa_kernel ")[1:]
    }


def compile_all(kernels: list[Any]) -> dict[tuple[Target, str, str], dict[str, Usage]]:
    def compile_one(job: tuple[Target, str, str]) -> dict[str, Usage]:
        target, source, options = job
        compiler = compile_for_nvidia if target.name.startswith("sm_") else compile_for_amd
        return compiler(target, source, options.split())

    jobs = list({
        (target, kernel["source"], kernel["options"]): None
        for kernel in kernels for target in TARGETS
        if not kernel["variant"].startswith(target.foreign_variant)
    })
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return dict(zip(jobs, pool.map(compile_one, jobs)))


def span_of(values: list[float]) -> str:
    least, most = f"{min(values):.0f}", f"{max(values):.0f}"
    return least if least == most else f"{least} to {most}"


def format_row(name: str, uses: list[tuple[Target, Usage, int]]) -> str:
    cells = [name, span_of([usage.local_bytes / 1024 for _, usage, _ in uses])]
    for target in TARGETS:
        own = [(usage, items) for one, usage, items in uses if one == target]
        registers = [float(usage.registers) for usage, _ in own]
        occupancies = [100 * target.occupancy(usage, items) for usage, items in own]
        cells += [span_of(registers), f"{span_of(occupancies)}%"] if own else ["", ""]
    cells.append(str(max(usage.private_bytes for _, usage, _ in uses)))
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="show each kernel of every variant")
    parser.add_argument("--family", action="append", help="compile only this one")
    arguments = parser.parse_args()
    output_of(ROOT / "scripts/build", "list-kernels")
    kernels = list(map(json.loads, output_of(ROOT / "build/tests/list-kernels").splitlines()))
    kernels = [one for one in kernels if one["family"] in (arguments.family or [one["family"]])]
    compiled = compile_all(kernels)

    rows = defaultdict(list)
    faults = set()
    for kernel in kernels:
        name = f"`{kernel['family']}` {kernel['variant']}"
        for target in TARGETS:
            if not (usages := compiled.get((target, kernel["source"], kernel["options"]))):
                continue
            own = usages[kernel["kernel"]]
            usage = Usage(own.registers, own.private_bytes, own.local_bytes + kernel["local_bytes"])
            if arguments.all or kernel["default"]:
                row = f"{name} {kernel['kernel']}" if arguments.all else name
                rows[row].append((target, usage, kernel["items"]))
            if usage.private_bytes > 0:
                faults.add(f"{name} {kernel['kernel']} ({kernel['options']}) has "
                           f"{usage.private_bytes} bytes of private memory on {target.name}")

    print(f"{len(compiled)} compilations", "" if shutil.which("ptxas") else "without ptxas")
    headings = "".join(f" {target.name}: registers | Occupancy |" for target in TARGETS)
    print(f"| Variant | Local memory, KiB |{headings} Private bytes |")
    print("|---" * (3 + 2 * len(TARGETS)) + "|")
    print(*(format_row(name, uses) for name, uses in sorted(rows.items())), sep="\n")
    sys.exit("\n".join(sorted(faults)) or None)


if __name__ == "__main__":
    main()
