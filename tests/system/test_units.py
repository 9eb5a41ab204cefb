"""Whole real units, against their published results."""

import pytest
from harness import reference_verdict

SHORT = ["PG0009", "PG0395", "PG0444", "PG1327", "reference"]
FULL_LENGTH = ["16dc18ab", "07mr07ai", "blc04_KIC8462852", "blc13_GJ687"]


@pytest.mark.parametrize("name", SHORT + FULL_LENGTH)
def test_unit_is_strongly_similar(place, shared, name):
    place.ebbwork("run", shared / f"units/{name}.wu", timeout=None)
    results = shared / f"units/{name}.result.sah", place / f"{name}.result.sah"
    assert reference_verdict(*results) == (0, "strongly similar")
    place.ebbwork("compare", *results)
