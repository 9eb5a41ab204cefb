"""The short cases through OpenCL, against the CPU's bytes."""

import json

import pytest
from gpu_harness import Gpus
from test_cases import CASES


@pytest.mark.parametrize("name", CASES)
def test_pocl_alone_and_beside_the_cpu_gives_the_cpus_bytes(place, shared, name):
    gpus = Gpus(place)
    unit = shared / f"cases/{name}.wu"
    place.ebbwork("run", unit)
    for threads in (0, 1):
        command = ["run", unit, "-o", threads, "--json", "--threads", threads, *gpus.flags()]
        (task,) = json.loads(place.ebbwork(*command, timeout=3600).stdout)["tasks"]
        assert (place / task["result"]).read_bytes() == (place / f"{name}.result.sah").read_bytes()
        assert (task["cpu_slices"] > 0) == (threads > 0)
    assert "GPU" in (log := (place.state / "dispatcher.log").read_text())
    assert "[warning]" not in log
