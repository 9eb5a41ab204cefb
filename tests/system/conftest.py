import pytest
from harness import Workplace, shared_multibeam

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


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = ALL_SKIPPED
