"""A short chaos run. The seed fixes the order of the faults, though not what they meet."""

import os

from chaos import Chaos


def test_thirty_faults_lose_nothing(place):
    Chaos(place, int(os.environ.get("EBBWORK_CHAOS_SEED", 1))).run(30, mean_gap_s=0.5)
