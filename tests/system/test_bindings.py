"""The wheel, the gem and the C library, as docs/bindings.md installs and uses them."""

import re
import shlex
import venv

import pytest
from bindings_harness import output_of, pip_install, the_gem, the_wheel
from harness import BIN, ROOT


def slow(value):
    return pytest.param(value, marks=pytest.mark.slow)


def example(language):
    """The page's program in that language, and what it prints."""
    page = (ROOT / "docs/bindings.md").read_text()
    ((program, output),) = re.findall(rf"```{language}\n(.*?)```\n\n```text\n(.*?)```", page, re.S)
    return program, output


@pytest.fixture(scope="module")
def gems(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gems")
    output_of(folder, "gem", "install", "--local", "--no-document", the_gem(), GEM_HOME=folder)
    return folder


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    options = ["--component", "library", "--prefix", "first"]
    output_of(folder, "cmake", "--install", BIN.parent, *options)
    return (folder / "first").rename(folder / "moved here")


def test_the_c_example_builds_with_pkg_config_and_runs(tmp_path, prefix):
    program, output = example("c")
    (tmp_path / "example.c").write_text(program)
    (library,) = prefix.glob("**/libebbwork.so")
    flags = output_of(
        tmp_path, "pkg-config", "--cflags", "--libs", "ebbwork",
        PKG_CONFIG_PATH=library.parent / "pkgconfig",
    )
    strictly = ["-std=c99", "-Wall", "-pedantic", "-Werror"]
    output_of(tmp_path, "cc", *strictly, "example.c", *shlex.split(flags))
    assert output_of(tmp_path, "./a.out", LD_LIBRARY_PATH=library.parent) == output


def test_the_library_exports_its_header_and_needs_only_the_documented_packages(tmp_path, prefix):
    (library,) = prefix.glob("**/libebbwork.so")
    declared = re.findall(r"\b(ebbwork_\w+)\(", (prefix / "include/ebbwork.h").read_text())
    symbols = output_of(tmp_path, "nm", "-D", "--defined-only", library)
    assert sorted(re.findall(r" [A-Za-z] (\w+)@", symbols)) == sorted(declared)
    needed = set(re.findall(r"NEEDED +lib([\w+]+)", output_of(tmp_path, "objdump", "-p", library)))
    assert needed - {"c", "gcc_s", "m", "stdc++"} == {"fmt", "hwy", "hwy_contrib", "OpenCL"}


@pytest.mark.parametrize("source", ["wheel", slow("checkout"), slow("git")])
def test_pip_installs_it_and_the_python_example_runs(tmp_path, source):
    venv.create(tmp_path, system_site_packages=True)
    python = tmp_path / "bin/python"
    sources = {"wheel": the_wheel(), "checkout": ROOT, "git": f"git+file://{ROOT}"}
    pip_install(python, sources[source])
    program, output = example("python")
    assert output_of(tmp_path, python, "-c", program) == output


def test_the_ruby_example_runs_on_the_cpu_and_on_opencl(tmp_path, gems):
    program, output = example("ruby")
    assert program.count(":auto") == 1
    for device in (":auto", "Ebbwork.devices.fetch(0)"):
        text = program.replace(":auto", device)
        assert output_of(tmp_path, "ruby", "-e", text, GEM_HOME=gems) == output


def run_ruby_tests(folder, gems, *options, **variables):
    tests = ROOT / "tests/bindings/ruby_test.rb"
    output = output_of(folder, "ruby", "-w", tests, *options, GEM_HOME=gems, **variables)
    assert re.search(r"^\d\d runs, \d+ assertions, 0 failures, 0 errors, 0 skips", output, re.M)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_the_gem_agrees_with_ruby(tmp_path, gems, device):
    run_ruby_tests(tmp_path, gems, DEVICE=device)


def test_the_gems_calls_fit_its_signatures(tmp_path, gems):
    (signatures,) = gems.glob("gems/ebbwork-*/sig")
    # The checker wraps each block, which changes the place that an error names.
    run_ruby_tests(
        tmp_path, gems, "--exclude", "/is_named_with_advice/", DEVICE="cpu",
        RUBYOPT="-r rbs/test/setup", RBS_TEST_TARGET="Ebbwork::*", RBS_TEST_OPT=f"-I {signatures}",
    )
