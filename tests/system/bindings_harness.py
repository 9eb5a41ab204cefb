"""The wheel and the gem, and programs that use them outside the checkout."""

import os
import subprocess

from harness import BIN

DIST = BIN.parent / "dist"


def the_wheel():
    return max(DIST.glob("ebbwork-*.whl"), key=os.path.getmtime)


def the_gem():
    return max(DIST.glob("ebbwork-*.gem"), key=os.path.getmtime)


def pip_install(python, *arguments):
    subprocess.check_call([python, "-m", "pip", "install", "--quiet", "--no-index", *arguments])


def output_of(folder, *command, **variables):
    """Runs a command in that folder, which is also its home."""
    environment = {name: value for name, value in os.environ.items() if "XDG" not in name}
    environment |= {name: str(value) for name, value in {"HOME": folder, **variables}.items()}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
