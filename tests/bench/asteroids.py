#!/usr/bin/env python3
"""Times the period search on one thread, with wisdom, against Asteroids@home's own application.

Each unit is cut to its first trial periods, with a convexity weight that needs no tuning, so both
programs make the same fits. All times are CPU seconds, and the best of the rounds.
"""

import argparse
import json
import os
import resource
import statistics
import sys
from pathlib import Path

from against_stock import ROOT, cpu_name, output_of
from workloads import settle_plans, workplace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from asteroids_harness import points_of, shared_asteroids, shortened  # noqa: E402
from harness import Workplace  # noqa: E402

# About five seconds of the peer's time each.
PERIODS = {
    "tiny_98": 60, "absolute_118": 50, "sparse_500": 8, "atlas_528": 8, "dense_808": 8,
    "atlas_1506": 3, "surveys_3221": 2, "surveys_4279": 1,
}
# The peer's --optimization for AVX, FMA and AVX-512, as far as each of our targets allows.
PEERS_PATHS = {"AVX2": [4, 5], "AVX3": [4, 5, 6]}


def operations(text: str, periods: int) -> float:
    """The additions, multiplications and fused pairs of them that the fits need. See
    docs/performance.md. Half of the 50 steps are accepted, and 134 of the 288 facets count."""
    lines = text.splitlines()
    harmonics = (int(lines[4].split()[0]) + 1) ** 2
    unknowns = harmonics + 5
    evaluation = 100 + 864 + 5 * 134
    shape = 134 + 864 + 36 * (harmonics - 1)
    derivatives = 14 * 134 + 60 + shape + 3 * unknowns + unknowns * (unknowns + 3) / 2
    return periods * 10 * len(points_of(lines)) * (51 * evaluation + 25 * derivatives)


def time_ebbwork(place: Workplace, unit: Path, simd: str) -> float:
    state = ["--state-dir", place / simd]
    environment = place.environment | {"EBBWORK_SIMD": simd}
    place.ebbwork("bench", "--quick", "--unit", unit, *state, env=environment)
    settle_plans(place / simd)
    unit.with_suffix(".result.txt").unlink(missing_ok=True)
    run = place.ebbwork("run", unit, "--threads", 1, "--json", *state, env=environment)
    return float(json.loads(run.stdout)["tasks"][0]["cpu_s"])


def time_peer(place: Workplace, unit: Path, peer: Path, path: int) -> float:
    slot = Path(place / "slot")
    slot.mkdir(exist_ok=True)
    for file in slot.iterdir():
        file.unlink()
    (slot / "period_search_in").write_text(unit.read_text())
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(peer.resolve(), "--optimization", path, cwd=slot)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    results = slot / "period_search_out", unit.with_suffix(".result.txt")
    verdict = place.ebbwork("compare", *results, status=None).stdout
    # In so few lines, even one stray makes a result merely valid.
    if verdict.split()[-1] not in ("faithful", "valid"):
        sys.exit(f"{unit.name}: the results do not match:\n{verdict}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", nargs="*", default=list(PERIODS), metavar="UNIT")
    parser.add_argument("--peer", type=Path, help="the project's application, to time in this run")
    parser.add_argument("--simd", action="append", choices=PEERS_PATHS, help="may be repeated")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    if not shared_asteroids().is_dir():
        parser.error(f"no real work units at {shared_asteroids()}")
    if not set(arguments.units) <= set(PERIODS):
        parser.error(f"the units are {', '.join(PERIODS)}")
    if arguments.peer and not os.access(arguments.peer, os.X_OK):
        parser.error(f"{arguments.peer} is not an executable")
    widest = ["AVX3"] if "avx512dq" in Path("/proc/cpuinfo").read_text() else []
    arguments.simd = arguments.simd or ["AVX2", *widest]
    return arguments


def main() -> None:
    arguments = parse_arguments()
    output_of(ROOT / "scripts/build", "core-peak")
    peaks = {
        simd: float(output_of(ROOT / "build/tests/core-peak", env={"EBBWORK_SIMD": simd}))
        for simd in arguments.simd
    }
    paths = {path for simd in peaks for path in PEERS_PATHS[simd]} if arguments.peer else set()
    ratios: dict[str, list[float]] = {simd: [] for simd in peaks}
    print(f"{cpu_name()}, one thread; seconds for each trial period")
    print(", ".join(f"{simd} peak: {peak / 1e9:.1f}e9 a second" for simd, peak in peaks.items()))
    print(f"{'unit':14}" + "".join(f"{simd:>9}  of peak     peer  ratio" for simd in peaks))
    with workplace() as place:
        for name in arguments.units:
            unit, periods = place / f"{name}.in", PERIODS[name]
            unit.write_text(shortened(shared_asteroids() / f"units/{name}.in", periods, 12.8))
            ours: dict[str, list[float]] = {simd: [] for simd in peaks}
            theirs: dict[int, list[float]] = {path: [] for path in paths}
            for _ in range(arguments.rounds):
                for simd, times in ours.items():
                    times.append(time_ebbwork(place, unit, simd))
                for path, times in theirs.items():
                    times.append(time_peer(place, unit, arguments.peer, path))
            row = f"{name:14}"
            for simd, peak in peaks.items():
                seconds = min(ours[simd])
                share = operations(unit.read_text(), periods) / seconds / peak
                row += f"{seconds / periods:9.4f}{share:9.0%}"
                if paths:
                    stock = min(min(theirs[path]) for path in PEERS_PATHS[simd])
                    ratios[simd].append(stock / seconds)
                row += f"{stock / periods:9.3f}{stock / seconds:7.1f}" if paths else 16 * " "
            print(row, flush=True)
    if paths:
        means = (f"{statistics.geometric_mean(values):34.1f}" for values in ratios.values())
        print(f"{'geometric mean':14}{''.join(means)}")


if __name__ == "__main__":
    main()
