import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from asteroids_harness import shared_asteroids
from bindings_harness import pip_install, the_wheel
from boinc_harness import BOINC
from harness import Workplace, shared_multibeam, wait_for

# ctest shows a file whose tests were all skipped as skipped.
ALL_SKIPPED = 77


@pytest.fixture
def place(tmp_path):
    workplace = Workplace(tmp_path)
    yield workplace
    workplace.close()


@pytest.fixture
def shared():
    if not shared_multibeam().is_dir():
        pytest.skip(f"no real work units at {shared_multibeam()}")
    return shared_multibeam()


@pytest.fixture
def asteroids():
    if not shared_asteroids().is_dir():
        pytest.skip(f"no real work units at {shared_asteroids()}")
    return shared_asteroids()


@pytest.fixture
def public_place():
    """A place that other users can enter, for tests that act as several."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as other users")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        workplace = Workplace(Path(folder))
        workplace.use_own_copy("bin")
        yield workplace
        workplace.close()


@pytest.fixture
def boinc():
    if BOINC is None:
        pytest.skip("there is no BOINC client; scripts/test fetches one")


@pytest.fixture(scope="session")
def first_wisdom(tmp_path_factory):
    workplace = Workplace(tmp_path_factory.mktemp("first_run"))
    try:
        workplace.ebbwork("run", workplace.generate("a.wu"))
        wait_for((workplace.state / "wisdom.json").exists, "the wisdom")
    finally:
        workplace.close()
    return workplace.state / "wisdom.json"


@pytest.fixture
def checked_kernels(place, first_wisdom):
    """Spares a test the checks of a first run, which cost five times as much as a tiny unit."""
    place.state.mkdir()
    shutil.copy(first_wisdom, place.state)


@pytest.fixture(scope="session")
def python_packages(tmp_path_factory):
    """A folder outside the checkout, into which pip has installed the wheel."""
    folder = tmp_path_factory.mktemp("packages")
    pip_install(sys.executable, "--no-deps", "--target", folder, the_wheel())
    return folder


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = ALL_SKIPPED
