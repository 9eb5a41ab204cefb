"""Plays the BOINC client's part for one stub, through the files of BOINC's API."""

import mmap
import os
import re

# The API's shared memory has eight channels, each a byte that says "full" and then a message.
CHANNEL = 1024
ORDERS, REPORTS = 0, 5 * CHANNEL


class Client:
    def __init__(self, place, slot, **fields):
        (place / "projects/p").mkdir(parents=True)
        fields |= {"result_name": "task_0", "boinc_dir": place.folder, "shm_key": -1,
                   "project_dir": place / "projects/p", "client_pid": os.getpid()}
        lines = "".join(f"<{tag}>{value}</{tag}>\n" for tag, value in fields.items())
        place.write(slot / "init_data.xml", f"<app_init_data>\n{lines}</app_init_data>\n")
        with open(place.write(slot / "boinc_mmap_file", bytes(8 * CHANNEL)), "r+b") as file:
            self.channels = mmap.mmap(file.fileno(), 0)

    def order(self, word):
        self.channels.seek(ORDERS + 1)
        self.channels.write(f"<{word}/>\0".encode())
        self.channels[ORDERS] = 1

    def has_report(self):
        return self.channels[REPORTS] != 0

    def reported(self, tag):
        """From the stub's first report."""
        report = self.channels[REPORTS:REPORTS + CHANNEL].decode("latin-1")
        return float(re.search(f"<{tag}>(.*?)<", report)[1])
