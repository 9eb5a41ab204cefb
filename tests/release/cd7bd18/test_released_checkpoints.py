"""Tasks that the release left half done.

A task that started afresh would reach the same result. So each test marks the work already done,
and looks for the mark in the result.
"""

import struct

import numpy
import pytest
from released_client import Client
from released_harness import FORMATS, GAPS, MATRICES, RESULT, STORED, UNIT, expect, wait_for

INVERT = ("--app", "linalg", "--set", "op=inverse")
# After the first line, the version, the inputs' hash, the next step and the count of outputs.
OUTPUTS_AT = len(b"ebbwork checkpoint\n") + 4 + 8 + 8 + 8


def fnv(data):
    value = 0xcbf29ce484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001b3 % 2**64
    return struct.pack("<Q", value)


def change_checkpoint(slot, offset, data):
    path = slot / "ebbwork.checkpoint"
    stored = path.read_bytes()
    assert fnv(stored[:-8]) == stored[-8:]
    body = stored[:offset] + data + stored[offset + len(data):-8]
    path.write_bytes(body + fnv(body))


def mark_first_output(slot, name, old, new):
    part = slot / f"{name}.part"
    marked = part.read_bytes().replace(old, new, 1)
    assert len(old) == len(new) and new in marked
    part.write_bytes(marked)
    (length,) = struct.unpack_from("<Q", (slot / "ebbwork.checkpoint").read_bytes(), OUTPUTS_AT)
    change_checkpoint(slot, OUTPUTS_AT + 8, fnv(marked[:length]))


def mark_multibeam(slot):
    mark_first_output(slot, "result.sah", b"ebbwork.generated.1", b"ebbwork.half-done.1")


def expect_multibeam(home, result):
    assert "ebbwork.half-done.1" in result.read_text()
    assert home.json("compare", RESULT, result)["verdict"] == "strongly similar"


def test_a_multibeam_slot_goes_on(home):
    home.use_normal_priority()
    slot = home.copy(FORMATS / "multibeam", "slot")
    mark_multibeam(slot)
    home.run_stub(slot)
    expect_multibeam(home, slot / "result.sah")
    assert (slot / "stderr.txt").exists()


def test_an_interrupted_run_goes_on(home):
    home.use_normal_priority()
    home.copy(UNIT, "a.wu")
    (slot,) = home.copy(STORED / "interrupted/multibeam", "out").iterdir()
    mark_multibeam(slot)
    expect(home.json("run", "a.wu", "-o", "out"), {"tasks": [{"status": "done"}]})
    expect_multibeam(home, home / "out/a.result.sah")


@pytest.mark.parametrize("name", ["ebbwork.checkpoint", "ebbwork.checkpoint.old"])
def test_a_linalg_slot_goes_on(home, name):
    home.use_normal_priority()
    slot = home.copy(FORMATS / "linalg", "slot")
    first_number = (slot / "result.npy.part").read_bytes()[128:136]
    mark_first_output(slot, "result.npy", first_number, struct.pack("<d", 1234.5))
    checkpoint = (slot / "ebbwork.checkpoint").read_bytes()
    home.write(slot / "ebbwork.checkpoint", "damaged")
    home.write(slot / name, checkpoint)
    home.run_stub(slot, *INVERT)
    result = numpy.load(slot / "result.npy")
    assert result[0, 0, 0] == 1234.5 and numpy.isnan(result[0, 1:]).all()
    assert numpy.allclose(result[1:] @ numpy.load(MATRICES)[1:], numpy.eye(24))
    assert numpy.load(slot / "status.npy").tolist() == [1] + [0] * 39


def test_a_linalg_slot_with_three_outputs_goes_on(home):
    home.use_normal_priority()
    slot = home.copy(STORED / "eig", "slot")
    # The last eigenvalue of the 24 matrices that are done, of 32.
    last_number = (slot / "result.npy.part").read_bytes()[-16:]
    mark_first_output(slot, "result.npy", last_number, struct.pack("<dd", 1234.5, 0))
    home.run_stub(slot, "--app", "linalg", "--set", "op=eig")
    a, values, vectors = (numpy.load(slot / f"{n}.npy") for n in ("matrices", "result", "vectors"))
    assert values[23, 9] == 1234.5
    values[23, 9] = complex(*struct.unpack("<dd", last_number))
    assert numpy.allclose(a @ vectors, vectors * values[:, None])
    assert numpy.load(slot / "status.npy").tolist() == [0] * 32


@pytest.mark.parametrize("by_stub", [False, True])
def test_a_task_of_the_tutorials_app_goes_on(home, by_stub):
    home.use_normal_priority()
    home.program = GAPS
    (slot,) = home.copy(STORED / "interrupted/gaps", "out").iterdir()
    # The job's state follows one output's length and hash, and its own length. It starts with the
    # count of primes, whose upper half is 0.
    change_checkpoint(slot, OUTPUTS_AT + 16 + 8 + 4, b"\x01")
    if by_stub:
        home.copy(STORED / "interrupted/a.range", slot / "range")
        home.run_stub(slot, stub=GAPS.with_name("ebbwork-stub"))
    else:
        home.ebbwork("run", home.copy(STORED / "interrupted/a.range", "a.range"), "-o", "out")
    lines = (slot / "gaps" if by_stub else home / "out/a.gaps").read_text().splitlines()
    assert (lines[0], lines[-1]) == (f"primes {2**32 + 50847534}", "gap 282 after 436273009")


@pytest.mark.parametrize("hours", [0, 5])
def test_a_reprieve_gives_the_client_the_cpu_time_so_far(home, hours):
    home.use_normal_priority()
    slot = home.copy(FORMATS / "linalg", "slots/0")
    stored = (FORMATS / "multibeam/ebbwork.reprieve").read_bytes()
    cpu_s = struct.unpack_from("<d", stored, 4)[0] + 3600 * hours
    home.write(slot / "ebbwork.reprieve", stored[:4] + struct.pack("<d", cpu_s) + stored[12:])
    client = Client(home, slot, ncpus=1)
    home.start_stub(slot, *INVERT, "--state-dir", home.state)
    wait_for(client.has_report, "a report")
    assert 0.999 * cpu_s < client.reported("current_cpu_time") < cpu_s + 600
