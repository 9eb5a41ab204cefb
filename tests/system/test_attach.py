"""`ebbwork attach` and `detach`, on the files of a client that is not running."""

import fcntl
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from harness import BIN

URL = "https://example.org/seti/"
THEIR_APPS = """<app_info>
\t<!-- Tuned by hand -- café included -->
\t<app><name>astropulse</name></app>
\t<app>
\t\t<name>multibeam</name>
\t</app>
\t<file_info><name>theirs</name><executable/></file_info>
\t<app_version>
\t\t<app_name>multibeam</app_name><version_num>800</version_num>
\t\t<file_ref><file_name>theirs</file_name><main_program/></file_ref>
\t</app_version>
</app_info>
"""
THEIR_CONFIG = """<app_config>
  <app>
    <name>multibeam</name>
    <max_concurrent>3</max_concurrent>
  </app>
</app_config>
"""


@pytest.fixture
def project(place):
    """In one of the usual data directories."""
    folder = place / "BOINC/projects/example.org_seti"
    folder.mkdir(parents=True)
    (place / "BOINC/account_example.org_seti.xml").write_text("<account/>")
    return folder


def attach(place, *arguments, **options):
    return place.ebbwork("attach", "--project", URL, *arguments, **options)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def versions(project):
    text = (project / "app_info.xml").read_text().replace(" -- ", " ")
    fields = ("app_name", "version_num", "plan_class", "avg_ncpus", "coproc/type")
    entries = ElementTree.fromstring(text).findall("app_version")
    return [tuple(entry.findtext(field) for field in fields) for entry in entries]


def test_attach_installs_copies_and_says_what_to_do_next(place, project):
    assert "Restart the BOINC client" in attach(place).stdout
    assert sorted(snapshot(project)) == ["app_info.xml", "boinc-ebbwork", "ebbwork-stub"]
    for name in ("boinc-ebbwork", "ebbwork-stub"):
        assert (project / name).read_bytes() == (BIN / name).read_bytes()
        assert os.access(project / name, os.X_OK) and not (project / name).is_symlink()
    assert versions(project) == [("multibeam", "100", None, "1", None)]
    assert "nothing to change" in attach(place).stdout


def test_versions_are_as_asked_and_replace_the_earlier_ones(place, project):
    attach(place, "--threads", 8)
    attach(place, "--threads", 1, "--threads", 4, "--gpu", "NVIDIA")
    attach(place, "--app-name", "second", "--threads", 0, "--gpu", "amd")
    assert versions(project) == [
        ("multibeam", "100", None, "1", None),
        ("multibeam", "100", "mt", "4", None),
        ("multibeam", "100", "opencl_nvidia", "0.1", "NVIDIA"),
        ("second", "100", "opencl_ati", "0.1", "ATI"),
    ]
    place.ebbwork("detach", "--project", "example.org/seti")
    assert all("backup" in name for name in snapshot(project))


def test_attaching_again_keeps_what_the_options_leave_open(place, project):
    attach(place, "--app", "linalg", "--app-name", "la", "--threads", 4, "--gpu", "amd")
    first = versions(project)
    place.use_own_copy("newer", upgraded=True)
    assert "install" in attach(place).stdout
    assert versions(project) == first

    advice = attach(place, "--threads", 2).stdout
    assert "The opencl_ati version of la is dropped" in advice and "The mt" not in advice
    assert versions(project) == [("la", "100", "mt", "2", None)]
    assert "--app linalg" in (project / "app_info.xml").read_text()

    attach(place, "--app-name", "mb")
    both = sorted(versions(project), key=str)
    attach(place)
    assert len(both) == 2 and sorted(versions(project), key=str) == both
    assert "choose with --app-name" in attach(place, "--threads", 3, status=2).stderr


def test_a_bare_ampersand_is_read_and_kept_as_the_client_does(place, project):
    theirs = THEIR_APPS.replace("<name>astropulse", "<note>R & D &amp; &x;</note><name>astropulse")
    (project / "app_info.xml").write_text(theirs)
    attach(place)
    assert "R & D &amp; &x;" in (project / "app_info.xml").read_text()
    place.ebbwork("doctor", "--boinc-dir", "BOINC")
    place.ebbwork("detach", "--project", URL)
    assert (project / "app_info.xml").read_text() == theirs


def test_both_commands_name_the_apps_that_the_client_knows(place, project):
    (place / "BOINC/client_state.xml").write_text(
        "<master_url>https://other.org/</master_url>\n<app>\n<name>other</name>\n</app>\n"
        f"<master_url>{URL}</master_url>\n<app>\n<name>setiathome_v8</name>\n</app>\n"
    )
    warning = "knows no app multibeam of this project, only setiathome_v8"
    assert warning in attach(place).stdout
    assert warning in place.ebbwork("doctor", "--boinc-dir", "BOINC").stdout
    place.ebbwork("detach", "--project", URL)
    assert "knows no app" not in attach(place, "--app-name", "setiathome_v8").stdout


def test_neither_questions_the_name_of_an_app_on_its_own_project(place, project):
    url = "https://asteroidsathome.net/boinc/"
    (place / "BOINC/account_asteroidsathome.net_boinc.xml").write_text("<account/>")
    (place / "BOINC/client_state.xml").write_text(
        f"<master_url>{url}</master_url>\n<app>\n<name>another</name>\n</app>\n"
    )
    assert "knows no app" not in place.ebbwork("attach", "--project", url).stdout
    report = place.ebbwork("doctor", "--boinc-dir", "BOINC").stdout
    assert "asteroidsathome.net_boinc: attached" in report
    assert "knows no app" in place.ebbwork("attach", "--project", url, "--app-name", "typo").stdout


def test_a_plain_build_is_not_given_to_flatpaks_client(place, project):
    (place / ".var/app").mkdir(parents=True)
    data = (place / "BOINC").rename(place / ".var/app/edu.berkeley.BOINC")
    assert "Attach with the ebbwork of the archive" in attach(place, status=2).stderr
    assert snapshot(data / "projects" / project.name) == {}


def test_nor_to_a_client_in_a_container_that_lacks_its_libraries(place, project):
    if os.geteuid() != 0:
        pytest.skip("only root can change a process's root")
    attach(place)
    script = "import os; os.chroot('.'); print(flush=True); input()"
    (place / "boinc").symlink_to(sys.executable)
    pipe = subprocess.PIPE
    place.spawn([place / "boinc", "-c", script], cwd=place / "BOINC", stdin=pipe).stdout.readline()
    assert "container that lacks " in attach(place, status=2).stderr
    assert "libfmt" in place.ebbwork("doctor", "--boinc-dir", "BOINC", status=1).stdout


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_volunteers_entries_are_kept_and_detach_restores_every_byte(place, project, line_end):
    for name, text in [("app_info.xml", THEIR_APPS), ("app_config.xml", THEIR_CONFIG)]:
        (project / name).write_bytes(text.replace("\n", line_end).encode())
    before = snapshot(project)

    assert "Your other versions of multibeam" in attach(place).stdout
    assert [version[1:3] for version in versions(project)] == [("800", None), ("800", "ebbwork")]
    assert ElementTree.parse(project / "app_config.xml").findtext("app/fraction_done_exact") == "1"
    written = (project / "app_info.xml").read_bytes()
    assert written.count(b"\n") == written.count(line_end.encode())
    assert all((project / f"{name}.backup-1").read_bytes() == before[name] for name in before)

    place.ebbwork("detach", "--project", URL)
    assert {n: text for n, text in snapshot(project).items() if "backup" not in n} == before


@pytest.mark.parametrize(
    "text", ["", "<app_info/>", "\ufeff\n<?xml version='1.0'?><app_info></app_info>"]
)
def test_an_app_info_without_entries_is_filled(place, project, text):
    (project / "app_info.xml").write_text(text)
    attach(place)
    assert len(ElementTree.fromstring((project / "app_info.xml").read_text().strip())) == 4


def test_a_dry_run_shows_all_that_the_real_one_does_and_changes_nothing(place, project):
    (project / "app_info.xml").write_text(THEIR_APPS)
    before = snapshot(project)
    assert "<is_wrapper/>" in attach(place, "--dry-run").stdout
    shown = json.loads(attach(place, "--dry-run", "--json").stdout)
    assert snapshot(project) == before
    assert shown["changes"] == json.loads(attach(place, "--json").stdout)["changes"]
    assert shown["changes"][-1]["text"] == (project / "app_info.xml").read_text()


def test_a_data_directory_that_was_named_once_is_found_again(place, project):
    data = (place / "BOINC").rename(place / "elsewhere")
    attach(place, "--boinc-dir", data)
    assert "remove" in place.ebbwork("detach", "--project", URL).stdout


def test_the_clients_tasks_are_kept_or_their_loss_is_pointed_out(place, project):
    version = "<version_num>800</version_num>\n"
    (place / "BOINC/client_state.xml").write_text(
        f"<master_url>{URL}</master_url>\n"
        f"<app_version>\n<app_name>multibeam</app_name>\n{version}</app_version>\n"
        "<workunit>\n<name>w</name>\n<app_name>multibeam</app_name>\n</workunit>\n"
        f"<result>\n<state>5</state>\n{version}<wu_name>w</wu_name>\n</result>\n"
    )
    assert "will discard 1 task " in attach(place, "--version-num", 801, "--dry-run").stdout
    assert "discard" not in attach(place).stdout
    assert versions(project)[0][1] == "800"
    assert "will discard 1 task " in place.ebbwork("detach", "--project", URL).stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_detach_leaves_files_alone_that_hold_nothing_of_ours(place, project, encoding):
    (project / "app_info.xml").write_text(THEIR_APPS, encoding)
    (project / "app_config.xml").write_text(THEIR_CONFIG, encoding)
    before = snapshot(project)
    assert "nothing to change" in place.ebbwork("detach", "--project", URL).stdout
    assert snapshot(project) == before


def test_detach_spares_a_running_clients_executables_and_a_broken_config(place, project):
    attach(place)
    (project / "app_config.xml").write_text("<app_config>")
    with open(place / "BOINC/lockfile", "w") as lockfile:
        fcntl.lockf(lockfile, fcntl.LOCK_EX)
        assert "Left as it is" in place.ebbwork("detach", "--project", URL).stdout
        assert (project / "ebbwork-stub").exists() and not (project / "app_info.xml").exists()

        state = place / "BOINC/client_state.xml"
        state.write_text(f"<master_url>{URL}</master_url>\n<file_name>ebbwork-stub</file_name>\n")
        assert "once it has restarted" in place.ebbwork("detach", "--project", URL).stdout
        state.write_text(f"<master_url>{URL}</master_url>\n")
        place.ebbwork("detach", "--project", URL)
    assert not list(project.glob("*ebbwork*"))


@pytest.mark.parametrize(
    "app_info, arguments, cause",
    [
        (THEIR_APPS.replace("</app_version>", ""), [], "app_info.xml:12: the XML is broken"),
        (THEIR_APPS.replace("\t\t", "\xa0 "), [], "app_info.xml:5: <app> has text or no-b"),
        (THEIR_CONFIG, [], "it starts with <app_config>, and BOINC needs <app_info>"),
        (THEIR_APPS, ["--app-name", "a</name>"], "--app-name is"),
        (THEIR_APPS, ["--gpu", "voodoo"], "expected nvidia, amd or intel"),
        (THEIR_APPS, ["--threads", 2, "--threads", 3], "one for several threads"),
        (THEIR_APPS, ["--threads", 0], "leaves no version"),
        (THEIR_APPS, ["--boinc-dir", "nowhere"], "nowhere: there is no such folder"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(place, project, app_info, arguments, cause):
    (project / "app_info.xml").write_text(app_info)
    before = snapshot(project)
    (line,) = attach(place, *arguments, status=2).stderr.splitlines()
    assert cause in line
    assert snapshot(project) == before


def test_root_follows_no_link_out_of_the_clients_folders(place, project):
    if os.geteuid() != 0:
        pytest.skip("only root could be led astray")
    os.chown(place / "BOINC", 61001, 61000)
    project.symlink_to(project.rename(place / "roots"))
    assert "not the client's" in attach(place, status=2).stderr
    assert snapshot(project) == {}
    os.chown(place / "roots", 61001, 61000)
    attach(place)


def test_a_mistyped_project_is_not_created(place, project):
    run = place.ebbwork("attach", "--project", "example.org/set", "--boinc-dir", "BOINC", status=2)
    assert "it has no project example.org_set, only example.org_seti" in run.stderr
