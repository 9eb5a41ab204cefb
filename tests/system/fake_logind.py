"""Stands in for systemd-logind: fake_logind.py BUS_ADDRESS SESSION.json

The file holds the properties of the active session, and is read again for each request.
"""

import json
import sys
from pathlib import Path

from jeepney import HeaderFields, MessageType, new_error, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

NAME = "org.freedesktop.login1"
SEAT = "/org/freedesktop/login1/seat/seat0"
SESSION = "/org/freedesktop/login1/session/_32"
SIGNATURES = {"Type": "s", "Class": "s", "LockedHint": "b", "IdleHint": "b", "IdleSinceHint": "t"}


def properties():
    session = json.loads(Path(sys.argv[2]).read_text())
    found = {(SESSION, f"{NAME}.Session", key): (SIGNATURES[key], session[key]) for key in session}
    return found | {(SEAT, f"{NAME}.Seat", "ActiveSession"): ("(so)", ("2", SESSION))}


def main():
    bus = open_dbus_connection(sys.argv[1])
    bus.send_and_get_reply(message_bus.RequestName(NAME))
    print("ready", flush=True)
    while True:
        call = bus.receive()
        if call.header.message_type != MessageType.method_call:
            continue
        if value := properties().get((call.header.fields[HeaderFields.path], *call.body)):
            bus.send(new_method_return(call, "v", (value,)))
        else:
            bus.send(new_error(call, "org.freedesktop.DBus.Error.UnknownProperty"))


if __name__ == "__main__":
    main()
