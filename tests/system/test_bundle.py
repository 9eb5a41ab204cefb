"""The folder that scripts/bundle makes."""

import re
import subprocess

from gpu_harness import Gpus
from harness import ROOT

HOSTS_OWN = r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so"


def test_it_is_small_brings_its_libraries_and_profiles_a_device(place):
    subprocess.run([ROOT / "scripts/bundle", place / "made"], check=True, capture_output=True)
    bundle = (place / "made").rename(place / "moved")
    assert sum(path.stat().st_size for path in bundle.rglob("*")) < 40e6

    found = subprocess.run(["ldd", *bundle.glob("bin/*")], capture_output=True, text=True).stdout
    libraries = dict(re.findall(r"(\S+) => (\S+)", found))
    assert "libOpenCL.so.1" in libraries
    for name, path in libraries.items():
        assert path.startswith(f"{bundle}/") != bool(re.match(HOSTS_OWN, name)), name

    place.bin = bundle / "bin"
    command = ["run", place.generate("a.wu"), "--threads", 0, *Gpus(place).flags(), "--profile"]
    text = place.ebbwork(*command, timeout=600).stdout
    for words in ("done in", "% of a core", "longest launch", "spectrum_first_pass"):
        assert words in text
