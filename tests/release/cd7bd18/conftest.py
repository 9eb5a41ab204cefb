import pytest
from released_harness import Place


@pytest.fixture
def home(tmp_path):
    place = Place(tmp_path)
    yield place
    place.close()


@pytest.fixture(scope="module")
def module_home(tmp_path_factory):
    place = Place(tmp_path_factory.mktemp("released"))
    yield place
    place.close()


@pytest.fixture
def pocl(home):
    """The number of PoCL's device for the CPU."""
    for gpu in home.json("devices")["gpus"]:
        device = gpu["opencl"]
        if device and device["is_cpu"] and device["platform"] == "Portable Computing Language":
            return gpu["number"]
    pytest.skip("OpenCL offers no PoCL device; install pocl-opencl-icd")
