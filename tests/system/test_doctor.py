"""`ebbwork doctor`, on set-ups that are sound and on those that are not."""

import json
import shutil

import pytest
from boinc_harness import ACCOUNT_KEY, BOINC, CLIENT, STRANGER, VOLUNTEER, Client, Project
from gpu_harness import Gpus
from harness import wait_for

URL = "https://example.org/seti/"


@pytest.fixture
def project(place):
    folder = place / "BOINC/projects/example.org_seti"
    folder.mkdir(parents=True)
    account = f"<account><authenticator>{ACCOUNT_KEY}</authenticator></account>"
    (place / "BOINC/account_example.org_seti.xml").write_text(account)
    (place / "BOINC/gui_rpc_auth.cfg").write_text("swordfish")
    place.ebbwork("attach", "--project", URL)
    place.ebbwork("rules", "use", "quiet", "--boinc-dir", "BOINC")
    return folder


def findings(place, verdict, data="BOINC", **options):
    """The findings of that verdict, each with its cure."""
    command = ["doctor", "--json", "--boinc-dir", data]
    done = place.ebbwork(*command, status=None, **options)
    checks = json.loads(done.stdout)["checks"]
    assert done.returncode == any(check["verdict"] == "fault" for check in checks)
    return [f"{one['finding']} {one['cure']}" for one in checks if one["verdict"] == verdict]


def snapshot(place):
    return {path: path.is_file() and path.read_bytes() for path in place.folder.rglob("*")}


def test_a_sound_set_up_has_no_fault_and_its_report_no_secret(place, project):
    assert findings(place, "fault") == []
    text = place.ebbwork("doctor", status=None).stdout
    for topic in ("machine", "opencl", "client", "attachment", "permissions", "rules", "wisdom"):
        assert f" {topic} " in text
    assert "~/BOINC" in text
    assert not any(secret in text for secret in (ACCOUNT_KEY, "swordfish", str(place.folder)))


@pytest.mark.parametrize(
    "file, text, words",
    [
        ("projects/*/ebbwork-stub", None, "ebbwork-stub is missing Run `ebbwork attach`"),
        ("projects/*/app_info.xml", "<app_info>\n<app>", "app_info.xml:2"),
        ("projects/*/ebbwork-stub", "", "ebbwork-stub is empty"),
        ("account_*", None, "Add the project in BOINC"),
        ("ebbwork/*/active.rules", "\nsetThrottle(multibeam, 140%)", "active.rules:2:"),
    ],
)
def test_each_fault_is_found_alone(place, project, file, text, words):
    (path,) = (place / "BOINC").glob(file)
    path.unlink() if text is None else path.write_text(text)
    (fault,) = findings(place, "fault")
    assert words in fault


@pytest.mark.parametrize(
    "name, words", [("<name>a<name>", "4: the XML is broken"), ("oops<name/>", "3: <app> has text")]
)
def test_a_mistake_in_app_config_is_a_fault(place, project, name, words):
    (project / "app_config.xml").write_text(f"<app_config>\n<app>\n{name}\n</app></app_config>")
    (fault,) = findings(place, "fault")
    assert f"app_config.xml:{words}" in fault


@pytest.mark.parametrize("name, encoding", [("app_info", "utf-16"), ("app_config", "utf-8-sig")])
def test_a_byte_order_mark_is_a_fault_that_attach_mends(place, project, name, encoding):
    (project / "app_config.xml").write_text("<app_config><app_version/></app_config>")
    file = project / f"{name}.xml"
    text = file.read_text()
    file.write_text(text, encoding=encoding)
    (fault,) = findings(place, "fault")
    assert f"{name}.xml is saved as UTF-16" in fault
    place.ebbwork("attach", "--project", URL)
    assert file.read_bytes() == text.encode() and findings(place, "fault") == []


def test_an_unused_data_directory_is_no_fault_beside_a_sound_one(place, project):
    (place / ".var/app/edu.berkeley.BOINC").mkdir(parents=True)

    def verdict():
        checks = json.loads(place.ebbwork("doctor", "--json", status=None).stdout)["checks"]
        return [c["verdict"] for c in checks if "berkeley.BOINC: no client has run" in c["finding"]]

    assert verdict() == ["note"]
    place.ebbwork("detach", "--project", URL)
    assert verdict() == ["fault"]


def test_it_changes_nothing_not_even_damaged_wisdom(place, project):
    (place / "BOINC/ebbwork/example.org_seti/wisdom.json").write_text("{")
    before = snapshot(place)
    (fault,) = findings(place, "fault")
    assert "wisdom.json" in fault and "ebbwork bench" in fault
    assert snapshot(place) == before


def test_a_home_folder_behind_a_link_is_hidden_too(place, project):
    (place / "link").symlink_to(place.folder)
    home = {"HOME": str(place / "link"), "XDG_STATE_HOME": ""}
    text = place.ebbwork("doctor", status=None, env=place.environment | home).stdout
    assert "~/BOINC" in text and str(place.folder) not in text


def test_what_is_not_ebbworks_is_told_apart(place, project):
    assert "no client has run there" in findings(place, "fault", project)[0]
    place.ebbwork("detach", "--project", URL)
    (project / "app_info.xml").write_text("<app_info>")
    assert findings(place, "fault") == []
    assert "none of its projects has ebbwork" in "".join(findings(place, "note"))


def test_its_cure_for_a_lost_mode_works(place, project):
    (project / "boinc-ebbwork").chmod(0o644)
    assert "not executable" in findings(place, "fault")[0]
    place.ebbwork("attach", "--project", URL)
    assert findings(place, "fault") == []


def test_a_gpu_version_without_a_driver_is_a_fault(place, project):
    place.environment["OCL_ICD_VENDORS"] = str(project)
    place.ebbwork("attach", "--project", URL, "--gpu", "amd")
    (fault,) = findings(place, "fault")
    assert "ATI GPUs" in fault and "driver" in fault


def test_a_version_for_a_small_vendors_gpu_is_no_fault(place, project):
    place.environment["EBBWORK_TEST_VENDOR"] = "ARM"
    (number,) = Gpus(place, disguised=True).numbers
    place.ebbwork("attach", "--project", URL, "--gpu", number)
    assert "<plan_class>opencl<" in (project / "app_info.xml").read_text()
    assert findings(place, "fault") == []


def test_a_pause_a_stopped_client_and_another_build_are_noted(place, project):
    place.ebbwork("pause", "--boinc-dir", "BOINC")
    place.use_own_copy("newer", upgraded=True)
    notes = "\n".join(findings(place, "note"))
    for words in ("ebbwork resume", "not running", "another build", "bench --quick"):
        assert words in notes
    (place.bin / "ebbwork-stub").unlink()
    assert "Install ebbwork again" in findings(place, "fault")[0]


def test_it_sees_whether_the_real_client_has_taken_ebbwork_up(public_place, boinc):
    place = public_place
    client = Client(place, Project(place, [place.generate("a.wu")]))
    client.hand_to_users()
    program = shutil.copy(BOINC, place.bin)

    def faults(user):
        return findings(place, "fault", client.data, **user)

    def start_client(times):
        client.start(program=program, locking=times == 1, **CLIENT)
        wait_for(lambda: client.log.read_text().count("Initialization comp") == times, "a start")

    start_client(1)
    assert "run this again with sudo" in client.attach(**VOLUNTEER).stdout
    assert "cannot set rules or pause" in "".join(faults(VOLUNTEER))
    pause = ["pause", "--boinc-dir", client.data]
    assert "`ebbwork attach` with sudo" in place.ebbwork(*pause, status=1, **VOLUNTEER).stderr
    client.attach()
    place.ebbwork(*pause, **VOLUNTEER)
    (fault,) = faults(VOLUNTEER)
    assert "Restart the client" in fault
    client.quit()
    start_client(2)
    wait_for(lambda: faults(VOLUNTEER) == [], "the client's state file")
    assert "it is running" in "".join(findings(place, "ok", client.data, **VOLUNTEER))
    (fault,) = faults(STRANGER)
    assert "usermod -aG" in fault
