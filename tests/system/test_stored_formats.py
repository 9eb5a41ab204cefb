"""Checkpoints that earlier versions wrote. tests/sdk/stored_formats_test.cpp has the others."""

import shutil

import numpy
from harness import ROOT

STORED = ROOT / "tests/fixtures/formats-1"


def resume(place, app, *arguments):
    slot = shutil.copytree(STORED / app, place / "slot")
    assert place.spawn([place.bin / "ebbwork-stub", "--app", app, *arguments], cwd=slot).wait() == 0
    notes = (slot / "stderr.txt").read_text()
    assert "resuming from the checkpoint" in notes
    return slot, notes


def test_multibeam_goes_on_to_the_same_result(place):
    slot, _ = resume(place, "multibeam")
    place.start_stub("fresh", slot / "work_unit.sah").wait()
    assert (slot / "result.sah").read_bytes() == (place / "fresh/result.sah").read_bytes()


def test_linalg_goes_on_and_remembers_its_singular_matrix(place):
    slot, notes = resume(place, "linalg", "--set", "op=inverse")
    assert "1 of 40 matrices" in notes
    products = numpy.load(slot / "result.npy") @ numpy.load(slot / "matrices.npy")
    assert numpy.allclose(products[1:], numpy.eye(24))
