"""PoCL's devices, as themselves or passing for GPUs that have faults on demand."""

import json
import os
from pathlib import Path
from unittest import SkipTest

from harness import BIN, wait_for

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
LAYER = BIN.parent / "tests/support/libopencl-layer.so"
CACHE = BIN.parent / "tests/pocl-cache"


class Gpus:
    """Gives a workplace that many devices, and no other driver. See support/opencl_layer.cpp."""

    def __init__(self, place, count=1, disguised=False):
        if not POCL.exists():
            raise SkipTest("PoCL is not installed; scripts/test does that")
        self.place = place
        self.folder = place / "gpus"
        self.folder.mkdir()
        place.environment |= {
            "OCL_ICD_VENDORS": str(POCL),
            "POCL_DEVICES": " ".join(["pthread"] * count),
            "POCL_CACHE_DIR": os.environ.get("POCL_CACHE_DIR", str(CACHE)),
        }
        if disguised:
            place.environment |= {"OPENCL_LAYERS": str(LAYER), "POCL_MAX_PTHREAD_COUNT": "1"}
            place.environment["EBBWORK_TEST_GPUS"] = str(self.folder)
            place.environment.pop("TMPDIR", None)
        listed = json.loads(place.ebbwork("devices", "--json").stdout)["gpus"]
        self.numbers = [gpu["number"] for gpu in listed if gpu["opencl"]]
        assert len(self.numbers) == count

    def flags(self):
        return [word for number in self.numbers for word in ("--gpu", number)]

    def grant(self):
        """What a client writes in init_data.xml to grant the first of disguised ones."""
        return {"gpu_type": "intel_gpu", "gpu_opencl_dev_index": 0, "gpu_usage": 1}

    def set_fault(self, index, fault):
        (self.folder / f"fault-{index}").write_text(fault)

    def mend(self, index):
        (self.folder / f"fault-{index}").unlink(missing_ok=True)

    def faults(self):
        """Those that the dispatcher has logged."""
        log = (self.place.state / "dispatcher.log").read_text()
        return [line for line in log.splitlines() if "warning: GPU" in line]

    def opened(self):
        return {int(path.name.removeprefix("opened-")) for path in self.folder.glob("opened-*")}

    def status(self, index=0):
        """Empty unless it is granted."""
        all_gpus = (gpu for dispatcher in self.place.status() for gpu in dispatcher["gpus"])
        return next((gpu for gpu in all_gpus if gpu["number"] == self.numbers[index]), {})

    def pid(self, index=0):
        return wait_for(lambda: self.status(index).get("pid"), "the GPU's process")
