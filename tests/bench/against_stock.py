#!/usr/bin/env python3
"""Times ebbwork on one thread, with wisdom, against the stock SETI@home application.

Without --peer, stock's time is its number of yardsticks, a fixed FFTW workload, times what one
yardstick takes on this machine in this run. Allow about 20% for that estimate. All times are CPU
seconds.
"""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SHORT_UNITS = {"PG0009": 5800, "PG0395": 6800, "PG0444": 6400, "PG1327": 5300}
# For the full-length units, stock took about 16 yardsticks for each second of its published run.
PUBLISHED_S = {"07mr07ai": 5660, "16dc18ab": 7471, "blc04_KIC8462852": 4892, "blc13_GJ687": 3335}
STOCK_YARDSTICKS = SHORT_UNITS | {name: 16 * seconds for name, seconds in PUBLISHED_S.items()}
# A client tells stock how much memory the host has. Without that, stock takes it for none, and
# neither measures its FFTs nor transposes its data, which makes it much slower.
HOST_WITH_MEMORY = """<app_init_data>
<host_info>
<m_nbytes>8e9</m_nbytes>
</host_info>
</app_init_data>
"""


def output_of(*command: object, **options: Any) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    if done.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return str(done.stdout)


def cpu_name() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else "an unnamed CPU"


def run_unit(unit: Path, ebbwork: Path, folder: Path, **options: Any) -> Any:
    """The task's record from `ebbwork run --json`. A wrong result ends the benchmark."""
    flags = ["--threads", 1, "--json", "-o", folder, "--state-dir", folder / "state"]
    (task,) = json.loads(output_of(ebbwork, "run", unit, *flags, **options))["tasks"]
    output_of(ebbwork, "compare", unit.with_suffix(".result.sah"), task["result"])
    return task


def time_ebbwork(unit: Path, ebbwork: Path, folder: Path, simd: str) -> float:
    environment = os.environ | ({"EBBWORK_SIMD": simd} if simd else {})
    output_of(ebbwork, "bench", "--unit", unit, "--state-dir", folder / "state", env=environment)
    return float(run_unit(unit, ebbwork, folder, env=environment)["cpu_s"])


def time_peer(unit: Path, peer: Path, ebbwork: Path, slot: Path) -> float:
    """The slot keeps stock's own wisdom from one run to the next."""
    for file in slot.iterdir():
        if file.name != "wisdom.sah":
            file.unlink()
    shutil.copyfile(unit, slot / "work_unit.sah")
    (slot / "init_data.xml").write_text(HOST_WITH_MEMORY)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(peer.resolve(), "-standalone", cwd=slot)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(ebbwork, "compare", unit.with_suffix(".result.sah"), slot / "result.sah")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", nargs="*", default=list(SHORT_UNITS), metavar="UNIT")
    parser.add_argument("--peer", type=Path, help="a stock executable, to time in this run")
    parser.add_argument("--simd", action="append", help="the widest, such as AVX2; may be repeated")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--ebbwork", type=Path, default=ROOT / "build/bin/ebbwork")
    arguments = parser.parse_args()
    if not (arguments.shared / "multibeam").is_dir():
        parser.error(f"no real work units at {arguments.shared / 'multibeam'}")
    if not set(arguments.units) <= set(STOCK_YARDSTICKS):
        parser.error(f"stock's time is known only for {', '.join(STOCK_YARDSTICKS)}")
    if arguments.peer and not os.access(arguments.peer, os.X_OK):
        parser.error(f"{arguments.peer} is not an executable")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    data, ebbwork, peer = arguments.shared / "multibeam", arguments.ebbwork, arguments.peer
    ratios: dict[str, list[float]] = {simd: [] for simd in arguments.simd or [""]}

    print(f"{cpu_name()}, one thread; speed-ups over {'the peer' if peer else 'the estimate'}")
    columns = "".join(f"{f'{simd or ebbwork.name} s':>11}{'speed-up':>10}" for simd in ratios)
    print(f"{'unit':18}{'yardstick s':>12}{'estimate s':>12}{'peer s':>8}{columns}")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        yardstick, slot = scratch / "yardstick", scratch / "slot"
        slot.mkdir()
        output_of("c++", "-O2", data / "yardstick.cpp", "-o", yardstick, "-lfftw3f")
        if peer:
            time_peer(data / "cases/gaussian_start_up.wu", peer, ebbwork, slot)
        after = float(output_of(yardstick))
        for name in arguments.units:
            unit = data / f"units/{name}.wu"
            ours = {one: time_ebbwork(unit, ebbwork, scratch / f"-{one}", one) for one in ratios}
            before, after = after, float(output_of(yardstick))
            # The faster of the two is the one that favours stock.
            estimate = STOCK_YARDSTICKS[name] * min(before, after)
            stock = time_peer(unit, peer, ebbwork, slot) if peer else estimate
            row = f"{name:18}{min(before, after):12.4f}{estimate:12.0f}"
            row += f"{stock:8.0f}" if peer else f"{'-':>8}"
            for simd, seconds in ours.items():
                ratios[simd].append(stock / seconds)
                row += f"{seconds:11.1f}{stock / seconds:10.1f}"
            print(row, flush=True)
    means = "".join(f"{statistics.geometric_mean(values):21.1f}" for values in ratios.values())
    print(f"{'geometric mean':50}{means}")


if __name__ == "__main__":
    main()
