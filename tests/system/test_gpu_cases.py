"""The short cases through OpenCL, against the CPU's bytes."""

import json

from gpu_harness import Gpus


def test_pocl_alone_and_beside_the_cpu_gives_the_cpus_bytes(place, shared):
    gpus = Gpus(place)
    units = sorted((shared / "cases").glob("*.wu"))
    assert units
    place.ebbwork("run", *units, timeout=900)
    for unit in units:
        expected = (place / f"{unit.stem}.result.sah").read_bytes()
        for threads in (0, 1):
            command = ["run", unit, "-o", threads, "--json", "--threads", threads, *gpus.flags()]
            (task,) = json.loads(place.ebbwork(*command, timeout=3600).stdout)["tasks"]
            assert (place / task["result"]).read_bytes() == expected, unit.name
            assert (task["cpu_slices"] > 0) == (threads > 0), unit.name
    assert "GPU" in (log := (place.state / "dispatcher.log").read_text())
    assert "warning:" not in log
