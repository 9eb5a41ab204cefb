"""attach, detach and doctor, on new data directories and on those that the release attached to."""

import os
from xml.etree import ElementTree

import pytest
from released_harness import STORED, STUB, Each, expect, expect_among, files_in

SETI = ("--project", "https://example.org/seti/")
ALGEBRA = ("--project", "https://example.org/algebra/")
CHANGES = Each({"action": str, "path": str})
THEIRS = ("setiathome_v8", "800", None, None, None)


def versions(project):
    fields = ("app_name", "version_num", "plan_class", "avg_ncpus", "coproc/type")
    entries = ElementTree.parse(project / "app_info.xml").findall("app_version")
    return sorted((tuple(entry.findtext(field) for field in fields) for entry in entries), key=str)


def without_backups(project):
    return {name: data for name, data in files_in(project).items() if ".backup-" not in name}


def expect_volunteers_own(project):
    stored = files_in(STORED / "client/projects/example.org_seti")
    assert without_backups(project) == {"app_info.xml": stored["app_info.xml.backup-1"],
                                        "app_config.xml": stored["app_config.xml.backup-1"],
                                        "my_build": stored["my_build"]}


def stored_client(home, name, folder="client"):
    """With stand-ins for the release's executables, which are too large to keep."""
    client = home.copy(STORED / name, folder)
    for app_info in client.glob("projects/*/app_info.xml"):
        for entry in ElementTree.parse(app_info).findall("file_info/name"):
            if not app_info.with_name(entry.text).exists():
                home.write(app_info.with_name(entry.text), "an earlier build").chmod(0o755)
    return client


@pytest.fixture
def project(home):
    home.write("client/account_example.org_seti.xml", "<account/>")
    (home / "client/projects/example.org_seti").mkdir(parents=True)
    return home / "client/projects/example.org_seti"


def test_attach_installs_a_version_and_detach_removes_it(home, project):
    found = home.json("attach", *SETI, "--boinc-dir", home / "client")
    expect(found, {"dry_run": False, "changes": CHANGES, "advice": Each(str)})
    app_info = project / "app_info.xml"
    expect_among(found["changes"],
                 {"action": "write", "path": str(app_info), "text": app_info.read_text()})
    assert versions(project) == [("multibeam", "100", None, "1", None)]
    references = ElementTree.parse(app_info).findall("app_version/file_ref")
    assert all(os.access(project / one.findtext("file_name"), os.X_OK) for one in references)
    (main,) = (one for one in references if one.find("main_program") is not None)
    assert (project / main.findtext("file_name")).read_bytes() == STUB.read_bytes()

    expect(home.json("detach", *SETI, "--boinc-dir", "client"),
           {"dry_run": False, "changes": CHANGES, "advice": list})
    assert without_backups(project) == {}


def test_the_options_of_attach(home, project):
    home.ebbwork("attach", *SETI, "--boinc-dir", "client", "--app", "linalg", "--app-name", "la",
                 "--version-num", 801, "--threads", 1, "--threads", 4,
                 "--gpu", "nvidia", "--gpu", "amd", "--gpu", "intel")
    found = versions(project)
    assert {version[:2] for version in found} == {("la", "801")}
    assert {version[2:] for version in found if not version[4]} == {(None, "1", None),
                                                                    ("mt", "4", None)}
    assert {version[3:] for version in found if version[4]} == {
        ("0.1", "NVIDIA"), ("0.1", "ATI"), ("0.1", "intel_gpu")}
    assert "--app linalg" in ElementTree.parse(project / "app_info.xml").findtext("*/cmdline")


def test_an_unknown_project_is_bad_input(home, project):
    home.ebbwork("attach", *ALGEBRA, "--boinc-dir", "client", status=2)
    assert list(project.parent.iterdir()) == [project]


@pytest.mark.parametrize("command", ["attach", "detach"])
def test_a_dry_run_changes_nothing(home, command):
    client = stored_client(home, "client")
    before = files_in(client)
    expect(home.json(command, *SETI, "--boinc-dir", client, "--state-dir", home.state, "--dry-run"),
           {"dry_run": True, "changes": CHANGES})
    assert files_in(client) == before


@pytest.mark.parametrize("name", ["client", "client-with-gpu"])
def test_detach_restores_the_volunteers_bytes(home, name):
    client = stored_client(home, name)
    home.ebbwork("detach", *SETI, "--boinc-dir", client)
    expect_volunteers_own(client / "projects/example.org_seti")


def test_detach_removes_an_app_info_that_was_all_the_releases(home):
    client = stored_client(home, "client")
    home.ebbwork("detach", *ALGEBRA, "--boinc-dir", client)
    assert without_backups(client / "projects/example.org_algebra") == {}


@pytest.mark.parametrize("name", ["client", "client-with-gpu"])
def test_attaching_again_replaces_the_releases_versions(home, name):
    project = stored_client(home, name) / "projects/example.org_seti"
    before = files_in(project)
    home.ebbwork("attach", *SETI, "--boinc-dir", "client", "--app-name", "setiathome_v8")
    assert versions(project) == [("setiathome_v8", "800", "ebbwork", "1", None), THEIRS]
    assert (project / "app_info.xml.backup-1").read_bytes() == before["app_info.xml.backup-1"]
    assert (project / "app_info.xml.backup-2").read_bytes() == before["app_info.xml"]
    assert STUB.read_bytes() in files_in(project).values()

    home.ebbwork("detach", *SETI, "--boinc-dir", "client")
    for unused in ("ebbwork-stub", "boinc-ebbwork", "boinc-ebbwork-gpu"):
        (project / unused).unlink(missing_ok=True)
    expect_volunteers_own(project)


def test_doctor_knows_the_releases_attachment(home):
    def verdicts(status):
        checks = home.json("doctor", "--boinc-dir", client, status=status)["checks"]
        return {check["verdict"] for check in checks if "example.org_seti" in check["finding"]}

    client = stored_client(home, "client")
    for name in ("ebbwork-stub", "boinc-ebbwork"):
        home.copy(STUB.with_name(name), client / "projects/example.org_seti" / name)
    assert {"ok"} <= verdicts(None) <= {"ok", "note"}
    (client / "projects/example.org_seti/boinc-ebbwork").unlink()
    assert "fault" in verdicts(1)


def test_rules_and_pauses_reach_the_releases_projects(home):
    client = stored_client(home, "client")
    there = ("--boinc-dir", client)
    state = client / "ebbwork/example.org_seti"
    expect(home.json("rules", "explain", *there), {"throttle": {"multibeam": 35}})
    expect_among(home.json("rules", "list", *there)["in_use"],
                 {"file": str(state / "active.rules")})
    assert str(state / "active.rules") in home.json("rules", "use", "default", *there)["written"]
    assert str(state) in home.json("pause", *there)["state_dirs"]
    rules = {"profile": "default", "paused": {"multibeam": True}}
    expect_among(home.json("status", *there)["dormant"], {"state_dir": str(state), "rules": rules})
    assert str(state) in home.json("resume", *there)["state_dirs"]


@pytest.mark.parametrize("folder", ["BOINC", ".var/app/edu.berkeley.BOINC", "unusual"])
def test_a_data_directory_is_found_without_being_named(home, folder):
    client = stored_client(home, "client", folder)
    if folder == "unusual":
        (home.state / "attached").mkdir()
        (home.state / "attached/e0e933349a6d11d0").symlink_to(client)
    dormant = home.json("status", confined=False, status=None)["dormant"]
    expect_among(dormant, {"state_dir": str(client / "ebbwork/example.org_seti")})
