"""Absurd input is refused with little work and memory. `scripts/bench deadlines` times it."""

import absurd_input
import pytest


@pytest.mark.parametrize("name", absurd_input.ABSURD)
def test_an_absurd_file_is_refused(place, name):
    absurd_input.write(place, name)
    absurd_input.expect_refusal(place, name)
