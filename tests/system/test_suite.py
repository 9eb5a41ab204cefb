"""The test suite itself: no group is forgotten, and the frozen tests stay as they were."""

import hashlib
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


def test_no_frozen_file_has_been_changed_added_or_removed():
    """A change here hides a broken promise. docs/development.md says what to do instead."""
    lines = (ROOT / "tests/release/SHA256SUMS").read_text().splitlines()
    listed = {name: digest for digest, name in (line.split("  ", 1) for line in lines)}
    files = [*ROOT.glob("tests/release/*/**/*"), *ROOT.glob("tests/fixtures/*/**/*")]
    assert listed == {
        str(path.relative_to(ROOT)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
        if path.is_file() and path.suffix != ".pyc"
    }
