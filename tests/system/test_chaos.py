"""Random faults. The seed fixes their order, though not what they meet."""

import os

import pytest
from chaos import Chaos
from gpu_harness import Gpus

SEED = int(os.environ.get("EBBWORK_CHAOS_SEED", 1))


def test_thirty_faults_lose_nothing(place):
    Chaos(place, SEED).run(30, mean_gap_s=0.5)


@pytest.mark.slow
def test_a_thousand_faults_lose_nothing_with_a_gpu(place):
    chaos = Chaos(place, SEED, Gpus(place, disguised=True))
    chaos.run(1000, mean_gap_s=0.5)
    assert len(chaos.counts) == len(chaos.faults)
