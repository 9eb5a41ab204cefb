"""What all commands share, and the small ones: devices, doctor, pause, resume and verify."""

import re

import pytest
from released_harness import MATRICES, NUMBER, PREFIX, Each, Either, expect, expect_among, files_in

COMMANDS = [
    "run", "generate", "compare", "report", "verify", "attach", "detach", "status", "bench",
    "rules list", "rules show", "rules check", "rules explain", "rules use", "rules suggest",
    "pause", "resume", "devices", "doctor",
]
CHECK = {"topic": str, "verdict": Either("ok", "note", "fault"), "finding": str, "cure": str}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(home, command):
    assert "--json" in home.ebbwork(*command.split(), "--help", confined=False).stdout


@pytest.mark.parametrize("option", ["--help", "-h"])
def test_the_program_has_help(home, option):
    assert "run" in home.ebbwork(option, confined=False).stdout


def test_the_version_is_no_lower(home):
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", home.ebbwork("--version", confined=False).stdout)
    assert tuple(map(int, found.groups())) >= (0, 1, 0)


@pytest.mark.parametrize("command", [
    "no-such-command", "run", "devices --no-such-flag", "generate", "report", "verify", "attach",
    "detach", "compare a", "generate -o a.wu --size no-such-size", "pause no-time",
    "rules show no-such-profile", "rules explain --assume noSuchSensor=1",
    "bench --quick --patient", "bench --kernel no-such-family", "bench --import absent.json",
    "status --boinc-dir absent",
])
def test_bad_usage_exits_with_2_and_says_why_on_standard_error(home, command):
    run = home.ebbwork(*command.split(), status=2)
    assert run.stderr and not run.stdout


def test_devices(home):
    found = home.json("devices")
    expect(found, {"cpu": {"cores": int, "simd": str, "kinds": Either([], Each({"id": str}))},
                   "gpus": list, "opencl_troubles": Either([], Each(str))})
    assert found["cpu"]["cores"] >= 1
    assert home.ebbwork("devices").stdout


def test_devices_describes_an_opencl_device(home, pocl):
    opencl = {"name": str, "platform": str, "driver": str, "is_cpu": True, "compute_units": int,
              "memory_bytes": int}
    expect(home.json("devices")["gpus"][pocl],
           {"number": pocl, "vendor": str, "pci_address": None, "opencl": opencl})


def test_a_variable_names_the_widest_instruction_set(home):
    if home.json("devices")["cpu"]["simd"] not in ("AVX2", "AVX3"):
        pytest.skip("this CPU's instruction set is not one that the manual names")
    home.environment["EBBWORK_SIMD"] = "AVX2"
    assert home.json("devices")["cpu"]["simd"] == "AVX2"
    home.environment["EBBWORK_SIMD"] = "SSE4"
    assert home.json("devices")["cpu"]["simd"] == "SSE4"


def test_doctor_counts_faults_changes_nothing_and_hides_the_home_folder(home):
    home.write(home.state / "active.rules", "setThrottle(all, 140%)\n")
    before = files_in(home.state)
    found = home.json("doctor", status=1)
    expect(found, {"faults": int, "checks": Each(CHECK)})
    assert found["faults"] == [check["verdict"] for check in found["checks"]].count("fault") > 0
    expect_among(found["checks"], {"topic": "rules", "verdict": "fault"})
    assert str(home.folder) not in home.ebbwork("doctor", status=1).stdout
    assert files_in(home.state) == before


@pytest.mark.parametrize("duration", [[], ["90min"]])
def test_a_pause_lasts_until_resume(home, duration):
    home.ebbwork("rules", "use", "full-speed")
    expect(home.json("pause", *duration), {"state_dirs": [str(home.state)], "paused": True})
    assert (home.state / "pause").exists()
    expect(home.json("rules", "explain"), {"paused": {"multibeam": True, "linalg": True}})
    expect(home.json("resume"), {"state_dirs": [str(home.state)], "paused": False})
    expect(home.json("rules", "explain"), {"paused": {"multibeam": False, "linalg": False}})


def test_status_lists_a_place_with_a_pause_as_dormant(home):
    expect(home.json("status"), {"dispatchers": [], "dormant": []})
    home.ebbwork("pause")
    rules = {"paused": {"multibeam": True}, "hand_back_after_s": NUMBER}
    expect(home.json("status"), {"dormant": [{"state_dir": str(home.state), "rules": rules}]})


@pytest.mark.parametrize("folder", ["state/ebbwork", ".local/state/ebbwork"])
def test_the_default_state_directory(home, folder):
    if folder.startswith("."):
        del home.environment["XDG_STATE_HOME"]
    home.ebbwork("pause", "--state-dir", home / folder)
    dormant = home.json("status", confined=False, status=None)["dormant"]
    expect_among(dormant, {"state_dir": str(home / folder)})


def test_verify_lists_promises(home):
    found = home.json("verify", MATRICES, "--app", "linalg", "--set", "op=inverse")
    expect(found, {"promises": Each({"promise": str, "breach": None})})
    assert len(found["promises"]) >= 5


@pytest.mark.parametrize("name", [
    "multibeam_in", "multibeam_out", "multibeam_validate", "plan_class_spec.xml", "version.xml",
])
def test_the_files_for_a_server_are_installed(name):
    assert list((PREFIX / "share/ebbwork").rglob(name))
