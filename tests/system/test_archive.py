"""The archive, packed as scripts/bundle packs it."""

import json
import re
import subprocess
import sys
import tarfile

import numpy as np
import pytest
from boinc_harness import Client, Project
from gpu_harness import Gpus
from harness import BIN, ROOT, read_proc, wait_for
from linalg_harness import hide_libzip

HOSTS_OWN = r"lib(c|m|dl|rt|pthread|gcc_s)\.so"


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def unpack(folder, *options):
    script = [sys.executable, ROOT / "packaging/archive.py", "--build", BIN.parent]
    archive = output_of(*script, *options, folder).strip()
    with tarfile.open(archive) as tar:
        tar.extractall(folder / "a place")
    (root,) = (folder / "a place").iterdir()
    return root


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("archive"))


def expected_result(place, unit):
    place.ebbwork("run", unit, "-o", "expected", "--state-dir", "another")
    return (place / "expected" / unit.with_suffix(".result.sah").name).read_bytes()


def logging_bindings(place):
    log = str(place / "bindings")
    return {"LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": log, "LD_BIND_NOW": "1"}


def test_it_needs_only_the_c_library_that_it_and_the_docs_state(archive):
    assert sum(path.stat().st_size for path in archive.glob("bin/*")) < 40e6
    libraries = re.findall(r"(\S+) => (.*) \(", output_of("ldd", *archive.glob("bin/*")))
    assert any("libOpenCL" in name for name, _ in libraries)
    for name, path in libraries:
        assert path.startswith(f"{archive}/") != bool(re.match(HOSTS_OWN, name)), name
        assert "fftw" not in name
    glibc = re.search(r"glibc [\d.]+ or later", (archive / "README").read_text())[0]
    assert glibc in (ROOT / "docs/installing.md").read_text()


def test_it_runs_where_all_symbols_are_bound_at_once(place, archive):
    place.bin = archive / "bin"
    np.save(place / "a.npy", 4 * np.eye(3))
    place.environment["LD_BIND_NOW"] = "1"
    place.ebbwork("run", "a.npy", "--set", "op=inverse")
    assert np.array_equal(np.load(place / "a.result.npy"), np.eye(3) / 4)


def test_it_states_the_licence_of_each_library(archive):
    names = " ".join(path.name.lower() for path in archive.glob("licences/*.txt"))
    libraries = list(archive.glob("bin/*_lib*"))
    assert libraries
    for library in libraries:
        name = re.search(r"_lib([A-Za-z]+)", library.name)[1].lower()
        # Each file is named after a package, and libcrypto comes in libssl3.
        assert {"crypto": "libssl"}.get(name, name) in names
    assert "GNU LESSER" in (archive / "licences/LGPL-3").read_text()


@pytest.mark.slow
def test_a_driver_takes_nothing_of_libstdcxx_from_it(place, archive):
    gpus = Gpus(place)
    place.bin = archive / "bin"
    place.ebbwork("devices", env=place.environment | logging_bindings(place))
    log = "".join(path.read_text() for path in place.folder.glob("bindings.*"))
    bindings = set(re.findall(r"binding file (.*) \[0\] to (.*) \[0\]:", log))
    drivers = [(user, giver) for user, giver in bindings if not user.startswith(str(archive))]
    assert any("pocl" in user and "libstdc++" in giver for user, giver in drivers)
    # clFFT has instances of a few templates, as it has outside the archive.
    carried = {giver for _, giver in drivers if giver.startswith(f"{archive}/bin/ebbwork_")}
    assert all("libclFFT" in giver for giver in carried)
    exports = output_of("nm", "-DC", "--defined-only", archive / "bin/boinc-ebbwork-gpu")
    assert all("@GLIBC_" in line for line in exports.splitlines())
    assert "boinc_sleep" in output_of("nm", "-D", "--defined-only", archive / "bin/ebbwork-stub")

    unit = place.generate("a.wu")
    command = ["run", unit, "--threads", 0, *gpus.flags(), "--profile"]
    assert "longest launch" in place.ebbwork(*command, timeout=600).stdout
    assert (place / "a.result.sah").read_bytes() == expected_result(place, unit)


@pytest.mark.slow
def test_it_reads_npz_with_its_own_libzip_and_keeps_that_from_a_driver(place, archive):
    gpus = Gpus(place)
    place.bin = archive / "bin"
    hide_libzip(place)
    np.savez_compressed(place / "a.npz", 4 * np.eye(3))
    place.ebbwork("run", "a.npz", "--set", "op=inverse")
    assert np.array_equal(np.load(place / "a.result.npy"), np.eye(3) / 4)

    # Only for `bench` does the driver's process read the file itself.
    place.environment |= logging_bindings(place)
    place.ebbwork("bench", "--unit", "a.npz", "--estimate", "--device", *gpus.numbers, timeout=600)
    logs = [path.read_text() for path in place.folder.glob("bindings.*")]
    log = "".join(log for log in logs if "pocl" in log)
    users = re.findall(r"binding file (.*) \[0\] to .*/ebbwork_\w+_libz\.so", log)
    assert any("libzip" in user for user in users)
    assert all(user.startswith(str(archive)) for user in users)


def test_an_exception_from_a_carried_library_is_caught(place, archive):
    unit = place.generate("a.wu")
    expected = expected_result(place, unit)
    (place.state / "dispatcher.log").mkdir(parents=True)
    place.bin = archive / "bin"
    place.ebbwork("run", unit)
    assert (place / "a.result.sah").read_bytes() == expected


@pytest.mark.slow
@pytest.mark.parametrize("published", [False, True])
def test_the_client_runs_it_attached_or_published(place, boinc, archive, published):
    unit = place.generate_steady("a.wu", 10)
    expected = expected_result(place, unit)
    project = Project(place, [unit], *(["--deploy", archive / "app_version"] if published else []))
    client = Client(place, project)
    folder = client.data / "projects" / project.folder_name
    if not published:
        place.bin = archive / "bin"
        client.attach()
    client.start()
    (dispatcher,) = wait_for(lambda: place.status("--boinc-dir", client.data), "a dispatcher")
    assert re.search(rf"{folder}/ebbwork_\w+_libhwy", read_proc(dispatcher["pid"], "maps"))
    assert project.wait_for_reports()["task_0"]["exit_status"] == 0
    assert project.upload(0).read_bytes() == expected
    wait_for(lambda: not (folder / "task_0_in").exists(), "the client to be done with the task")
    client.quit()
    if not published:
        place.ebbwork("detach", "--project", project.url, "--boinc-dir", client.data)
        assert all("backup" in path.name for path in folder.iterdir())


def winners(place, *options):
    plans = json.loads(place.ebbwork("bench", "--show", "--json", *options).stdout)["plans"]
    return {(plan["problem"], plan["workers"]): plan["winner"] for plan in plans}


def test_a_node_starts_with_the_wisdom_that_it_carries(place):
    place.ebbwork("bench", "--quick", "--kernel", "dechirp", "--device", "cpu")
    tuned = winners(place, "--kernel", "dechirp")
    assert tuned and not winners(place, "--state-dir", "node")
    place.bin = unpack(place / "tuned", "--tuning", place.state) / "bin"
    assert winners(place, "--kernel", "dechirp", "--state-dir", "node") == tuned


@pytest.mark.slow
def test_a_node_starts_with_the_kernels_that_it_carries(place):
    gpus = Gpus(place)
    unit = place.generate("a.wu")

    def run_on_gpu(*options):
        place.ebbwork("run", unit, "--threads", 0, *gpus.flags(), *options, timeout=600)

    run_on_gpu()
    wait_for(lambda: not place.dispatchers(), "the dispatcher to leave")
    compiled = {path.name for path in place.state.glob("kernels-*/*.bin")}
    assert compiled

    place.bin = unpack(place / "tuned", "--tuning", place.state) / "bin"
    run_on_gpu("--state-dir", "node", "-o", "out")
    assert not compiled & {path.name for path in place.folder.glob("node/kernels-*/*.bin")}
    assert (place / "out/a.result.sah").read_bytes() == (place / "a.result.sah").read_bytes()
