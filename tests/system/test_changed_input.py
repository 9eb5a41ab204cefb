"""An input that is written to while its task runs."""

import numpy as np
from harness import wait_for
from linalg_harness import command


def test_no_result_mixes_two_inputs(place):
    def write_in_place(value):
        with open(place / "a.npy", "r+b") as file:
            np.save(file, np.broadcast_to(value * np.eye(16), (10000, 16, 16)))

    (place / "a.npy").touch()
    write_in_place(2.0)
    (place / "my.rules").write_text("setThrottle(linalg, 2%)")
    run = place.start(*command("inverse", "a.npy"), "--rules", "my.rules", "--threads", 1)
    wait_for(lambda: place.fraction_done("a") > 0, "a commit")
    write_in_place(4.0)
    (place / "my.rules").write_text("")
    assert "was written to while the task read it" in run.communicate()[1]
    assert run.returncode == 1 and not (place / "a.result.npy").exists()

    place.ebbwork(*command("inverse", "a.npy"))
    assert (np.load(place / "a.result.npy") == np.eye(16) / 4).all()
