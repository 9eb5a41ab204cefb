"""A long chaos run, with a GPU."""

import os

from chaos import Chaos
from gpu_harness import Gpus


def test_a_thousand_faults_lose_nothing(place):
    chaos = Chaos(place, int(os.environ.get("EBBWORK_CHAOS_SEED", 1)), Gpus(place, disguised=True))
    chaos.run(1000, mean_gap_s=0.5)
    assert len(chaos.counts) == len(chaos.faults)
