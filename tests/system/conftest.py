import os
import tempfile
from pathlib import Path

import pytest
from boinc_harness import BOINC
from harness import Workplace, shared_multibeam
from sdk_harness import Sdk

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
def sdk(tmp_path_factory):
    return Sdk(tmp_path_factory.mktemp("sdk"))


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = ALL_SKIPPED
