"""The Debian machine that scripts/test-host makes, booted under qemu with no network."""

import base64
import json
import re
import shlex
import socket
import time
from dataclasses import dataclass

from harness import BIN, ROOT, wait_for

IMAGE = BIN.parent / "test-host"

# qemu emulates the CPU, which makes everything tens of times slower.
PATIENCE_S = 900


@dataclass
class Outcome:
    status: int
    output: str  # both streams


def documented_commands(page, heading):
    """The lines of the `sh` blocks under that heading of a page in docs/."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    lines = "".join(re.findall(r"^```sh\n(.*?)^```", section, re.M | re.S)).splitlines()
    assert lines, f"{page} has no commands under {heading}"
    return lines


class Desktop:
    """It has one CPU, so that all programs compete. Nothing that it writes outlasts it."""

    def __init__(self, place):
        agent = place / "agent"
        self.qemu = place.spawn([
            "qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-smp", 1, "-m", 1024,
            "-nic", "none", "-display", "none", "-serial", f"file:{place / 'console'}",
            "-kernel", IMAGE / "kernel", "-initrd", IMAGE / "initrd",
            "-append", "root=/dev/vda rw console=ttyS0",
            "-drive", f"file={IMAGE / 'disk'},format=raw,if=virtio,snapshot=on",
            "-chardev", f"socket,id=agent,path={agent},server=on,wait=off",
            "-device", "virtio-serial",
            "-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0",
        ])
        wait_for(agent.exists, "qemu to start")
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE_S)
        wait_for(lambda: self.socket.connect_ex(str(agent)) == 0, "qemu to listen")
        self.replies = self.socket.makefile()
        self.as_root("systemctl is-system-running --wait", status=None)

    def ask_agent(self, command, **arguments):
        self.socket.sendall(json.dumps({"execute": command, "arguments": arguments}).encode())
        reply = json.loads(self.replies.readline())
        assert "return" in reply, reply
        return reply["return"]

    def as_root(self, script, status=0, given=b""):
        arguments = {"path": "/bin/bash", "arg": ["-c", f"exec 2>&1; {script}"]}
        arguments["input-data"] = base64.b64encode(given or b"\n").decode()
        arguments["capture-output"] = True
        pid = self.ask_agent("guest-exec", **arguments)["pid"]

        start = time.monotonic()

        # Each question takes some of the machine's CPU from the command.
        def ended():
            time.sleep(min((time.monotonic() - start) / 2, 5))
            state = self.ask_agent("guest-exec-status", pid=pid)
            return state["exited"] and state

        state = wait_for(ended, script, PATIENCE_S)
        output = base64.b64decode(state.get("out-data", "")).decode(errors="replace")
        print(f"# {script}\n{output[:2000]}", end="")
        assert status in (None, state.get("exitcode")), output
        return Outcome(state.get("exitcode"), output)

    def as_volunteer(self, script, status=0):
        """In a new login session, with the groups that the user has by now."""
        return self.as_root(f"runuser --login volunteer --command {shlex.quote(script)}", status)

    def follow(self, page, heading):
        """Types the documented commands, and says yes to any question."""
        lines = documented_commands(page, heading)
        return "".join(self.as_volunteer(f"yes | {line}").output for line in lines)

    def write(self, path, contents):
        self.as_root(f"cat > {path}", given=contents)

    def wait_until(self, condition, what):
        """Asking takes the machine's one CPU from idle-priority work, so it asks seldom."""
        return wait_for(lambda: condition() or time.sleep(5), what, PATIENCE_S)
