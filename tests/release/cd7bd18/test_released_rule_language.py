"""The rule language, the manual's examples and the profiles, through `rules explain`."""

import json

import pytest
from released_harness import HERE, expect

EXAMPLES = json.loads((HERE / "rules/examples.json").read_text())
CALM = ("weekday=sun time=12:00 idleTime=0s onBattery=false batteryCharge=100 cpuTemperature=30 "
        "fanSpeed=500 cpuLoad=0 gpuTemperature=30 granted=8 cores=8 ")


def throttle(percent):
    return {"throttle": {"multibeam": percent}}


def paused(value):
    return {"paused": {"multibeam": value}}


FREE = throttle(100) | paused(False) | {"numthreads": None, "other_gpus": {"excluded": False}}
DEFAULTS = FREE | {"priority": "idle", "placement": "own", "hand_back_after_s": 60,
                   "return_after_s": 30, "excluded_gpus": []}
NO_GPUS = {"other_gpus": {"excluded": True}}


def explain(home, name, assumptions):
    words = ["running=none", *assumptions.split()]
    options = [part for word in words for part in ("--assume", word)]
    return home.json("rules", "explain", name, *options)


def explain_text(home, text, assumptions=""):
    return explain(home, home.write("a.rules", text), assumptions)


@pytest.mark.parametrize("example, case", [
    pytest.param(example["text"], case, id=f"{number}-{case['assume']}")
    for number, example in enumerate(EXAMPLES) for case in example["cases"]
])
def test_the_manuals_examples(home, example, case):
    expect(explain_text(home, example, case["assume"]), case["gives"])


@pytest.mark.parametrize("text, outcome", [
    ("", DEFAULTS),
    ("version = 1", DEFAULTS),
    ("setThrottle(all, 20%); setThrottle(linalg, 70)",
     {"throttle": {"multibeam": 20, "linalg": 70}}),
    ("setThrottle(multi*, 20)", {"throttle": {"multibeam": 20, "linalg": 100}}),
    ("lowerThrottle(all, 30); lowerThrottle(all, 60)", throttle(30)),
    ("setThrottle(all, 60); lowerThrottle(all, 30)", throttle(30)),
    ("setThrottle(all, cores * 1000)", throttle(100)),
    ("pause()", {"paused": {"multibeam": True, "linalg": True}}),
    ("pause(linalg)", {"paused": {"multibeam": False, "linalg": True}}),
    ("numthreads = 1.5", {"numthreads": 1.5}),
    ("numthreads = 3; numthreads = numthreads + 1", {"numthreads": 4}),
    ("excludeGPU(0, 1, 2, 3); includeGPU(1, 3)", {"excluded_gpus": [0, 2]}),
    ("excludeGPU(all)", NO_GPUS),
    ("excludeGPU(all); includeGPU(all)", DEFAULTS),
    ("setGPUThrottle(all, 30%); setGPUThrottle(2, 10%)",
     {"gpu_throttle": {"2": 10}, "other_gpus": {"throttle": 30}}),
    ("priority = normal", {"priority": "normal"}),
    ("priority = low", {"priority": "low"}),
    ("priority = low; priority = idle", {"priority": "idle"}),
    ("placement = pooled", {"placement": "pooled"}),
    ("placement = pooled; placement = own", {"placement": "own"}),
    ("handBackAfter = 500ms; returnAfter = 1s", {"hand_back_after_s": 0.5, "return_after_s": 1}),
    ("returnAfter = 24h", {"return_after_s": 86400}),
    ("include full-speed", {"priority": "normal"}),
    ("SETTHROTTLE(ALL, 20); Low = 3; NumThreads = LOW", throttle(20) | {"numthreads": 3}),
    ("# pause()\n// pause()\n/* pause()\n*/ setThrottle(all, 20)", throttle(20) | paused(False)),
    ("numthreads = 2\r\nsetThrottle(all, 20)\rpause()", throttle(20) | paused(True)),
    ("setThrottle(all, 20)".encode("utf-16"), throttle(20)),
    ("if false then numthreads = 1 elseif true then if false then numthreads = 2 else "
     "numthreads = 3 endif elseif true then numthreads = 4 else numthreads = 5 endif",
     {"numthreads": 3}),
    ("if false then x = 20 endif; setThrottle(all, x)", throttle(100)),
    ("cpuLoad = 7; setThrottle(all, cpuLoad); numthreads = cpuLoad()",
     throttle(7) | {"numthreads": 12}),
])
def test_statements(home, text, outcome):
    expect(explain_text(home, text, "cpuLoad=12"), outcome | {"error": None})


def truth(home, condition, assumptions):
    """True, False, or None for unknown."""
    text = f"if {condition} then numthreads = 1 elseif not ({condition}) then numthreads = 2 endif"
    return {1: True, 2: False, None: None}[explain_text(home, text, assumptions)["numthreads"]]


@pytest.mark.parametrize("condition", [
    "20% == 20 and 75C == 75 and 90W == 90 and 2000rpm == 2000 and 0.5 * 2 == 1",
    "500ms * 2 == 1s and 5min == 300s and 1h30min == 90min and 2d == 48h and 10 minutes == 10min",
    "2GB == 2000MB and 1GiB == 1024MiB and 512MiB > 536MB and 512MiB < 537MB",
    "9am == 9:00 and 5:30pm == 17:30 and 22:30 > 9am",
    "monday == mon and tuesday == tue and wednesday == wed and thursday == thu",
    "friday == fri and saturday == sat and sunday == sun and mon != tue",
    "1 + 2 * 3 == 7 and (1 + 2) * 3 == 9 and 8 - 4 - 2 == 2 and 8 / 4 / 2 == 1",
    "1 < 2 and 2 <= 2 and 3 > 2 and 2 >= 2 and 1 != 2 and not 2 < 2 and not 2 > 2",
    "true or false and false",
    "not (not false and false)",
    "min(3, 1, 2) == 1 and max(1, 3, 2) == 3",
])
def test_values_and_operators(home, condition):
    assert truth(home, condition, "") is True


@pytest.mark.parametrize("sensor, value, other", [
    ("granted", "3", "4"), ("cores", "96", "4"), ("time", "23:00", "9am"),
    ("weekday", "tue", "friday"), ("idleTime", "5min", "5s"), ("onBattery", "true", "false"),
    ("batteryCharge", "30%", "31%"), ("cpuTemperature", "75C", "76C"),
    ("fanSpeed", "2000rpm", "100rpm"), ("powerDraw", "90W", "9W"), ("cpuPower", "45W", "4W"),
    ("cpuLoad", "40%", "4%"), ("freeMemory", "2GB", "2GiB"), ("gpuTemperature", "70C", "7C"),
    ("gpuPower", "200W", "20W"), ("gpuLoad", "90", "9"), ("gpuTemperature(1)", "70C", "7C"),
    ("gpuPower(1)", "200W", "20W"), ("gpuLoad(0)", "90", "9"),
])
def test_sensors(home, sensor, value, other):
    found = [truth(home, f"{sensor} == {value}", f"{sensor}={reading}")
             for reading in (value, other, "unknown")]
    assert found == [True, False, None]


@pytest.mark.parametrize("condition, assumptions, expected", [
    ("onBattery or true", "onBattery=unknown", True),
    ("onBattery and false", "onBattery=unknown", False),
    ("onBattery and true", "onBattery=unknown", None),
    ("cpuLoad + 1 > 0", "cpuLoad=unknown", None),
    ("gpuLoad == 100 and gpuLoad(0) == 10", "gpuLoad(0)=10 gpuLoad(1)=100", True),
    ("isRunning(blender)", "running=/opt/blender/blender", True),
    ("isRunning(blender)", "running=blend", False),
    ('isRunning("/opt/*")', "running=/opt/blender/blender", True),
    ("isRunning(other, BLENDER)", "running=blender", True),
    ('isRunning("bl?nd[a-f]r")', "running=blender", True),
    ('isRunning("bl?nd[f-z]r")', "running=blender", False),
    ("isRunning('blender') and isRunning(“blender”)", "running=blender", True),
    (r'isRunning(doom) and isRunning(doom.exe) and isRunning("C:\Games\*")',
     r"running=C:\Games\Doom.exe", True),
    ("during(mon-fri, 8:00-18:00)", "weekday=fri time=8:00", True),
    ("during(mon-fri, 8:00-18:00)", "weekday=fri time=18:00", False),
    ("during(mon-fri, 8:00-18:00)", "weekday=sat time=9:00", False),
    ("during(1:00-2:00, 9am-5pm)", "weekday=sat time=16:59", True),
    ("during(mon, wed)", "weekday=tue", False),
    ("held(onBattery, 1h) and linger(onBattery, 1h)", "onBattery=true", True),
    ("held(onBattery, 1h) or linger(onBattery, 1h)", "onBattery=false", False),
    ("keepBelow(cpuTemperature, 75C) == 100", "cpuTemperature=50", True),
    ("keepBelow(cpuTemperature, 75C) < 100", "cpuTemperature=90", True),
])
def test_conditions(home, condition, assumptions, expected):
    assert truth(home, condition, assumptions) is expected


def test_an_included_file_shares_variables(home):
    home.write("night.rules", "inner = outer + 1\n")
    text = 'outer = 2\ninclude "night.rules"\nnumthreads = inner\n'
    expect(explain_text(home, text), {"numthreads": 3})


@pytest.mark.parametrize("text", [
    "#" * (256 * 1024 - 20) + "\n",
    'include "empty.rules"\n' * 32,
    "x = " + "(" * 60 + "1" + ")" * 60 + "\n",
    "numthreads = 1\n" * 1999,
    "".join(f"x = isRunning(program{number})\n" for number in range(1000)),
], ids=["bytes", "includes", "brackets", "limits", "names"])
def test_a_file_may_be_as_large_as_it_could(home, text):
    home.write("empty.rules", "")
    expect(explain_text(home, text + "numthreads = 2"), {"numthreads": 2})


# What the manual says of each profile, which later versions of it must keep to.
PROMISED = [
    ("default", "", DEFAULTS),
    ("full-speed", "", FREE | {"priority": "normal"}),
    ("gaming", "", FREE),
    ("gaming", "running=SteamLaunch", paused(True)),
    ("gaming", "running=wineserver", paused(True)),
    ("gaming", "running=retroarch", paused(True)),
    ("laptop", "", FREE),
    ("laptop", "onBattery=true", paused(True)),
    ("laptop", "batteryCharge=5", throttle(50)),
    ("office-hours", "", FREE),
    ("office-hours", "weekday=mon time=18:00", FREE),
    ("office-hours", "weekday=mon time=8:00 idleTime=2h", FREE),
    ("quiet", "", throttle(50)),
]
# What else the release's own text does.
WRITTEN = [
    ("full-speed", "", {"placement": "pooled"}),
    ("gaming", "cpuLoad=50", throttle(25) | NO_GPUS | {"numthreads": 4}),
    ("laptop", "gpuTemperature=80", NO_GPUS),
    ("office-hours", "weekday=mon time=8:00", throttle(50) | NO_GPUS | {"numthreads": 2}),
    ("office-hours", "weekday=mon idleTime=unknown", throttle(50)),
    ("quiet", "time=23:00", throttle(25) | NO_GPUS),
    ("quiet", "gpuTemperature=70", {"other_gpus": {"throttle": 10}}),
]


@pytest.mark.parametrize("profile, assumptions, outcome", PROMISED)
def test_the_shipped_profiles(home, profile, assumptions, outcome):
    expect(explain(home, profile, CALM + assumptions), outcome)


@pytest.mark.parametrize("profile, assumptions", [
    ("gaming", "cpuLoad=90"), ("laptop", "cpuTemperature=90"), ("quiet", "fanSpeed=9000"),
    ("quiet", "time=2:00"), ("office-hours", "weekday=mon time=8:00"),
])
def test_the_shipped_profiles_slow_down(home, profile, assumptions):
    calm, disturbed = (explain(home, profile, CALM + more) for more in ("", assumptions))
    assert disturbed["throttle"]["multibeam"] < calm["throttle"]["multibeam"]


@pytest.mark.parametrize("profile, assumptions, outcome", PROMISED + WRITTEN)
def test_copies_of_the_releases_profiles(home, profile, assumptions, outcome):
    expect(explain(home, HERE / f"rules/profiles/{profile}.rules", CALM + assumptions), outcome)
