"""Whole real units, against their published results. `against_stock` checks three more."""

import pytest
from harness import reference_verdict


@pytest.mark.parametrize(
    "name", ["PG0009", "PG0395", "PG0444", "PG1327", "reference", "blc13_GJ687"]
)
def test_unit_is_strongly_similar(place, shared, name):
    place.ebbwork("run", shared / f"units/{name}.wu", timeout=None)
    results = shared / f"units/{name}.result.sah", place / f"{name}.result.sah"
    assert reference_verdict(*results) == (0, "strongly similar")
    place.ebbwork("compare", *results)
