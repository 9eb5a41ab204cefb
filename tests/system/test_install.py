"""What `cmake --install` gives a volunteer. scripts/test-bare tries the packages."""

import gzip
import re
import subprocess

import pytest
from harness import BIN


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    for component in ("product", "manual"):
        options = ["--component", component, "--prefix", folder / "first"]
        subprocess.check_call(["cmake", "--install", BIN.parent, *options])
    return (folder / "first").rename(folder / "moved")


def test_it_runs_wherever_it_is_moved(place, prefix):
    place.bin = prefix / "bin"
    assert "done in" in place.ebbwork("run", place.generate("a.wu")).stdout
    assert str(prefix) in str((prefix / "bin/ebbwork").resolve())
    shown = place.ebbwork("rules", "show", "gaming").stdout
    assert (prefix / "share/ebbwork/profiles/gaming.rules").read_text() == shown


def test_the_man_page_has_every_command_and_option(place, prefix):
    page = gzip.decompress((prefix / "share/man/man1/ebbwork.1.gz").read_bytes()).decode()
    page = page.replace("\\-", "-")

    def check(*command):
        options, _, commands = place.ebbwork(*command, "--help").stdout.partition("Subcommands:")
        assert f"ebbwork {' '.join(command)}" in page
        flags = re.findall(r"^  (?:-.,)?(--[\w-]+)", options, re.M)
        assert "--help" in flags and [flag for flag in flags if flag not in page] == []
        names = re.findall(r"^  (\w[\w-]*)", commands, re.M)
        return 1 + sum(check(*command, name) for name in names)

    assert check() > 20
    assert (prefix / "share/man/man5/ebbwork-rules.5.gz").exists()


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("re", "report resume"),
        ("run a.wu --th", "--threads"),
        ("rules s", "show suggest"),
        ("rules use g", "gaming"),
        ("run --rules q", "quiet"),
        ("run a", ""),
    ],
)
def test_bash_completes_commands_options_and_profiles(place, prefix, typed, offered):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($#-1)); _ebbwork; echo ${COMPREPLY[*]}'
    completion = prefix / "share/bash-completion/completions/ebbwork.bash"
    command = ["bash", "-c", script, completion, prefix / "bin/ebbwork", *typed.split()]
    assert subprocess.check_output(command, env=place.environment, text=True).strip() == offered
