"""The test suite itself: no group is forgotten, and the frozen tests stay as they were."""

import re
import subprocess

from harness import BIN, ROOT


def test_ctest_the_script_and_the_docs_name_the_same_groups():
    usage = subprocess.check_output([ROOT / "scripts/test", "--help"], text=True)
    groups = set(usage.partition("one of:")[2].split())
    table = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/development.md").read_text(), re.M)
    assert set(table) == groups

    # Asking ctest would overwrite the log of the run that this test is a part of.
    listings = "".join(path.read_text() for path in BIN.parent.glob("tests/**/*.cmake"))
    # The sanitizers have builds of their own, and no label.
    assert set(re.findall(r"\bslow-(\w+)", listings)) == groups - {"sanitize"}
