"""A machine that sleeps, and a clock that is set, are no faults."""

import signal
import time

from gpu_harness import Gpus
from harness import faketime_library, latest_checkpoint, send_signal, wait_for
from slot_harness import UnitTask

# Longer than every watchdog's patience.
SLEEP_S = 20


def test_sleep_and_a_clock_set_back_harm_no_stub_gpu_or_dispatcher(place):
    shim = faketime_library()
    unit = place.generate_steady("a.wu", 40)
    place.ebbwork("run", unit, "--state-dir", "undisturbed")
    gpus = Gpus(place, 1, disguised=True)
    place.ebbwork("bench", "--estimate", "--unit", unit, "--device", gpus.numbers[0], timeout=900)
    offset = place / "offset"
    offset.write_text("+0")
    clock = [f"LD_PRELOAD={shim}", f"FAKETIME_TIMESTAMP_FILE={offset}", "FAKETIME_NO_CACHE=1"]
    clock += ["FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0"]
    task = UnitTask(place, "a", unit, ncpus=0.5, **gpus.grant()).start("env", *clock)
    gpu = gpus.pid()
    dispatcher = place.dispatcher()

    def carries_on():
        before = wait_for(lambda: latest_checkpoint(task.slot), "a checkpoint")
        wait_for(lambda: latest_checkpoint(task.slot) not in (None, before), "another")
        task.advance()
        assert (place.dispatcher(), gpus.pid(), gpus.status()["faults"]) == (dispatcher, gpu, 0)

    carries_on()
    # The calendar jumps by hours. The steady clock, which a real sleep stops, runs on as well.
    processes = place.processes()
    for pid in processes:
        send_signal(pid, signal.SIGSTOP)
    offset.write_text("+9h")
    time.sleep(SLEEP_S)
    for pid in processes:
        send_signal(pid, signal.SIGCONT)
    carries_on()
    offset.write_text("-400d")
    carries_on()

    # The log has the dispatcher's own idea of the date.
    last_year = time.strftime("%Y-%m", time.localtime(time.time() - 400 * 86400))
    task.order("quit")
    assert task.wait() == 0
    wait_for(lambda: last_year in (place.state / "dispatcher.log").read_text(), "the false date")
    assert "dispatcher" not in task.notes()
    UnitTask(place, "a", unit, ncpus=2).start().wait()
    assert task.read("result.sah") == (place / "a.result.sah").read_text()
